import { useEffect, useState } from "preact/hooks";
import { words } from "../format";
import { applyFilters, filters, resetGraph } from "../state/exploration";
import { BUILT_IN_TYPES } from "../widgets/entityColour";
import { PREDICATES } from "../widgets/predicates";
import { useDebounced } from "../widgets/useDebounced";
import type { Scene } from "./scene";

interface ChoiceProps {
  filter: "type" | "predicate";
  options: string[];
}

function Choice({ filter, options }: ChoiceProps) {
  const value = filters.value[filter];
  return (
    <select
      aria-label={`Filter by ${filter}`}
      value={value}
      onChange={(event) => applyFilters({ [filter]: event.currentTarget.value })}
    >
      <option value="">Any {filter}</option>
      {[...new Set([...options, value])]
        .filter(Boolean)
        .sort()
        .map((option) => (
          <option key={option} value={option}>
            {words(option)}
          </option>
        ))}
    </select>
  );
}

export function GraphFilters({ scene }: { scene?: Scene }) {
  const [draft, setDraft] = useState("");
  const name = useDebounced(draft.trim());
  useEffect(() => {
    if (name !== filters.peek().name) applyFilters({ name });
  }, [name]);

  function reset() {
    setDraft("");
    resetGraph();
  }

  return (
    <div class="filters">
      <input
        type="search"
        aria-label="Filter by name"
        placeholder="Filter by name"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <Choice
        filter="type"
        options={[...BUILT_IN_TYPES, ...(scene?.entities.map(({ type }) => type) ?? [])]}
      />
      <Choice filter="predicate" options={[...PREDICATES, ...(scene?.edges.map(({ type }) => type) ?? [])]} />
      <label class="choice" title="Also link entities that are only mentioned together">
        <input
          type="checkbox"
          checked={filters.value.mentions}
          onChange={(event) => applyFilters({ mentions: event.currentTarget.checked })}
        />
        Weak links
      </label>
      <button type="button" class="link" onClick={reset}>
        Reset
      </button>
    </div>
  );
}
