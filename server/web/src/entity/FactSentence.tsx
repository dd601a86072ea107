import type { Fact } from "../api/types";
import { words } from "../format";
import { EntityLink } from "../widgets/EntityLink";

/** A fact in words, with links to the entities other than the one in view. */
export function FactSentence({ fact, entityId }: { fact: Fact; entityId?: string }) {
  const end = (id: string | null, name: string) =>
    id && id !== entityId ? <EntityLink id={id} name={name} /> : <span>{name}</span>;
  return (
    <p>
      {end(fact.subject_id, fact.subject)} <span class="predicate">{words(fact.predicate)}</span>{" "}
      {end(fact.object_id, fact.object)}
    </p>
  );
}
