import { fetchFacts } from "../api/routes";
import type { Fact } from "../api/types";
import { asOf, asOfTime } from "../state/scope";
import { Loaded } from "../widgets/Loaded";
import { LongList } from "../widgets/LongList";
import { useResource } from "../widgets/useResource";
import { FactItem } from "./FactItem";

const factKey = (fact: Fact) =>
  JSON.stringify([
    fact.subject_id,
    fact.predicate,
    fact.object_id ?? fact.object,
    fact.valid_from,
    fact.valid_to,
  ]);

/** An entity's facts under headings, the ones that hold first. */
async function loadGroups(entityId: string, signal: AbortSignal): Promise<[string, Fact[]][]> {
  const date = asOf.peek();
  const all = await fetchFacts({ entity: entityId, all: true }, signal);
  const now = date ? Date.parse(asOfTime.peek()) : Date.now();
  const isLater = ({ valid_from }: Fact) => valid_from !== null && Date.parse(valid_from) > now;
  const begun = (status: Fact["status"]) => all.filter((fact) => fact.status === status && !isLater(fact));
  return [
    [date ? `True on ${date}` : "Current", begun("holds")],
    ["Past", begun("ended")],
    ["Denied", begun("denied")],
    ["Later", all.filter(isLater)],
  ];
}

export function FactList({ entityId }: { entityId: string }) {
  const found = useResource(
    async (signal) => (await loadGroups(entityId, signal)).filter(([, facts]) => facts.length > 0),
    [entityId],
  );
  return (
    <Loaded resource={found}>
      {(groups) => (
        <>
          {groups.length === 0 && <p class="hint">No fact is known. The timeline shows what was said.</p>}
          {groups.map(([heading, facts]) => (
            <section key={heading}>
              <h3>{heading}</h3>
              <LongList label={heading} class="facts" items={facts}>
                {(fact) => <FactItem key={factKey(fact)} fact={fact} entityId={entityId} />}
              </LongList>
            </section>
          ))}
        </>
      )}
    </Loaded>
  );
}
