import { useState } from "preact/hooks";
import type { Entity } from "../api/types";
import { changeEntity } from "../api/writes";
import { ActionDialog } from "../widgets/ActionDialog";
import { BUILT_IN_TYPES } from "../widgets/entityColour";
import { TextField } from "../widgets/TextField";

export interface DialogProps {
  entity: Entity;
  onClose: () => void;
}

export function RenameDialog({ entity, onClose }: DialogProps) {
  const [name, setName] = useState(entity.name);
  const rename =
    name.trim() && name !== entity.name ? () => changeEntity(entity.id, { rename: name }) : undefined;
  return (
    <ActionDialog title={`Rename ${entity.name}`} verb="Rename" action={rename} onClose={onClose}>
      <TextField label="New name" value={name} onChange={setName} />
      <p class="hint">The old name becomes an alias.</p>
    </ActionDialog>
  );
}

export function RetypeDialog({ entity, onClose }: DialogProps) {
  const [type, setType] = useState("");
  const retype = type.trim() ? () => changeEntity(entity.id, { retype: type }) : undefined;
  return (
    <ActionDialog title={`What is ${entity.name}?`} verb="Retype" action={retype} onClose={onClose}>
      <TextField
        label="New type"
        value={type}
        placeholder={entity.type}
        suggestions={BUILT_IN_TYPES}
        onChange={setType}
      />
      <p class="hint">Pick one, or write a type of your own.</p>
    </ActionDialog>
  );
}

export function AliasDialog({ entity, onClose }: DialogProps) {
  const [alias, setAlias] = useState("");
  const add = alias.trim() ? () => changeEntity(entity.id, { alias }) : undefined;
  return (
    <ActionDialog title={`Another name for ${entity.name}`} verb="Add" action={add} onClose={onClose}>
      <TextField label="Alias" value={alias} onChange={setAlias} />
      <p class="hint">It will mean this entity wherever it is written.</p>
    </ActionDialog>
  );
}
