import { useState } from "preact/hooks";
import type { Entity } from "../api/types";
import { assertFact } from "../api/writes";
import { words } from "../format";
import { ActionDialog } from "../widgets/ActionDialog";
import { DateField } from "../widgets/DateField";
import { PREDICATES } from "../widgets/predicates";
import { TextField } from "../widgets/TextField";

/** States a fact about an entity, or without one about any name. */
export function AssertDialog({ entity, onClose }: { entity?: Entity; onClose: () => void }) {
  const [fact, setFact] = useState({
    subject: entity?.name ?? "",
    predicate: "",
    object: "",
    at: "",
    source: "",
  });
  const set = (field: keyof typeof fact) => (text: string) => setFact({ ...fact, [field]: text });
  const isWhole = [fact.subject, fact.predicate, fact.object].every((part) => part.trim());
  // Two entities may have one name.
  const subject = fact.subject === entity?.name ? entity.id : fact.subject;
  const state = () =>
    assertFact({ ...fact, subject, at: fact.at || undefined, source: fact.source.trim() || undefined });
  return (
    <ActionDialog title="Add a fact" verb="Add" action={isWhole ? state : undefined} onClose={onClose}>
      <TextField
        label="Subject"
        value={fact.subject}
        placeholder="Ingrid Solheim"
        onChange={set("subject")}
      />
      <TextField
        label="Relation"
        value={fact.predicate}
        placeholder="works for"
        suggestions={PREDICATES.map(words)}
        onChange={set("predicate")}
      />
      <TextField
        label="Object"
        value={fact.object}
        placeholder="A name, a date or an amount"
        onChange={set("object")}
      />
      <TextField label="Source, if it is not your own word" value={fact.source} onChange={set("source")} />
      <DateField label="Since, if not today" value={fact.at} onChange={set("at")} />
    </ActionDialog>
  );
}
