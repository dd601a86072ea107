import { batch } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Entity } from "../api/types";
import { changeEntity } from "../api/writes";
import { collapse, reveal, spotlight } from "../state/exploration";
import { refresh } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";
import { EntityPicker } from "../widgets/EntityPicker";

async function merge(entity: Entity, target: Entity) {
  const merged = await changeEntity(entity.id, { merge_into: target.id });
  batch(() => {
    spotlight.value = undefined;
    collapse(entity.id);
    reveal(merged.id);
    refresh();
  });
}

export function MergeDialog({ entity, onClose }: { entity: Entity; onClose: () => void }) {
  const [target, setTarget] = useState<Entity>();
  return (
    <ActionDialog
      title={`Merge ${entity.name} into…`}
      verb="Merge"
      action={target && (() => merge(entity, target))}
      onClose={onClose}
    >
      <EntityPicker
        label="Merge into"
        chosen={target?.name}
        excludedId={entity.id}
        onPick={setTarget}
        onClear={() => setTarget(undefined)}
      />
      <p>
        “{entity.name}” becomes an alias of {target ? `“${target.name}”` : "the entity that you pick"}, which
        takes its facts and memories.
      </p>
      <p class="hint">It can be undone under Review.</p>
    </ActionDialog>
  );
}
