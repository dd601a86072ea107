import { useState } from "preact/hooks";
import { fetchMemories } from "../api/routes";
import { changeEntity } from "../api/writes";
import { shorten } from "../format";
import { ALL_MEMORIES } from "../search/BrowseFilters";
import { reveal } from "../state/exploration";
import { refresh } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";
import { Loaded } from "../widgets/Loaded";
import { LongList } from "../widgets/LongList";
import { TextField } from "../widgets/TextField";
import { useResource } from "../widgets/useResource";
import type { DialogProps } from "./ChangeDialog";

const MOST_OFFERED = 500;

export function SplitDialog({ entity, onClose }: DialogProps) {
  const [name, setName] = useState("");
  const [ids, setIds] = useState<string[]>([]);
  const found = useResource(
    (signal) => fetchMemories({ ...ALL_MEMORIES, entities: [entity.id] }, MOST_OFFERED, signal),
    [],
  );
  const isReady = ids.length > 0 ? name.trim() !== "" : entity.aliases.includes(name);
  async function split() {
    const change = ids.length > 0 ? { split_memories: { ids, name } } : { split_alias: name };
    reveal((await changeEntity(entity.id, change)).id);
    refresh();
  }
  const toggle = (id: string) =>
    setIds(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  return (
    <ActionDialog
      title={`Split ${entity.name}`}
      verb="Split"
      action={isReady ? split : undefined}
      onClose={onClose}
    >
      <TextField
        label="The other entity's name"
        value={name}
        suggestions={entity.aliases}
        onChange={setName}
      />
      <p class="hint">
        Tick the memories that mean the other one.
        {entity.aliases.length > 0 &&
          ` Or tick none, and give the alias to split off: ${entity.aliases.join(", ")}.`}
      </p>
      <Loaded resource={found}>
        {({ memories }) => (
          <LongList label="Its memories" class="ticks" items={memories}>
            {({ id, content }) => (
              <li key={id}>
                <label class="choice">
                  <input type="checkbox" checked={ids.includes(id)} onChange={() => toggle(id)} />
                  {shorten(content, 160)}
                </label>
              </li>
            )}
          </LongList>
        )}
      </Loaded>
    </ActionDialog>
  );
}
