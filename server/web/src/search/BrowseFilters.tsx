import type { Narrowing } from "../api/routes";
import { fetchFacet } from "../api/sparql";
import { localDay, number, shorten } from "../format";
import { DateField } from "../widgets/DateField";
import { Problem } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

export type Browsing = Omit<Narrowing, "entities">;
export const ALL_MEMORIES: Browsing = { project: "", session: "", since: "", until: "" };

interface Props {
  value: Browsing;
  onChange: (value: Browsing) => void;
}

function Facet({ facet, label, value, onChange }: Props & { facet: "project" | "session"; label: string }) {
  const { value: options = [], error } = useResource((signal) => fetchFacet(facet, signal), []);
  return (
    <label class="field">
      <span>{label}</span>
      <select
        value={value[facet]}
        onChange={(event) => onChange({ ...value, [facet]: event.currentTarget.value })}
      >
        <option value="">Any</option>
        {options.map(({ name, memories, last }) => (
          <option key={name} value={name}>
            {facet === "session" && `${localDay(last)} · `}
            {shorten(name, 40)} ({number(memories)})
          </option>
        ))}
      </select>
      <Problem message={error} />
    </label>
  );
}

export function BrowseFilters({ value, onChange }: Props) {
  return (
    <div class="browse">
      <Facet facet="project" label="Project" value={value} onChange={onChange} />
      <Facet facet="session" label="Session" value={value} onChange={onChange} />
      <DateField label="Since" value={value.since} onChange={(since) => onChange({ ...value, since })} />
      <DateField label="Until" value={value.until} onChange={(until) => onChange({ ...value, until })} />
    </div>
  );
}
