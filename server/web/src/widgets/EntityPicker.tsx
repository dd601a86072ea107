import { useId, useRef, useState } from "preact/hooks";
import { fetchGraph } from "../api/routes";
import type { Entity } from "../api/types";
import { asOf } from "../state/scope";
import { TypeDot } from "./EntityLink";
import { useDebounced } from "./useDebounced";
import { useResource } from "./useResource";

const SUGGESTIONS = 8;

interface Props {
  label: string;
  placeholder?: string;
  /** The name to show while nothing is being typed. */
  chosen?: string;
  excludedId?: string;
  onPick: (entity: Entity) => void;
  /** Called when `chosen` is typed over, so that nothing acts on a choice that is no longer shown. */
  onClear?: () => void;
}

/** The entities that a text may mean, or why there are none to pick. */
async function lookUp(name: string, excludedId: string | undefined, signal?: AbortSignal) {
  const query = { entity_name: name, limit: SUGGESTIONS };
  const { nodes } = await fetchGraph(query, signal);
  const options = nodes.filter(({ id }) => id !== excludedId);
  if (options.length > 0) return { options };
  if (nodes[0]) return { options, reason: `${nodes[0].name} is the other of the two.` };
  const later = asOf.peek() && (await fetchGraph({ ...query, as_of: undefined }, signal)).nodes[0];
  return {
    options,
    reason: later ? `${later.name} was not yet known on ${asOf.peek()}.` : "No entity has that name.",
  };
}

const isCalled = (entity: Entity, text: string) =>
  [entity.name, ...entity.aliases].some(
    (name) => name.localeCompare(text, "en", { sensitivity: "base" }) === 0,
  );

/** A combobox of entities, which the server matches by name. */
export function EntityPicker({
  label,
  placeholder = "Type a name",
  chosen = "",
  excludedId,
  onPick,
  onClear,
}: Props) {
  const listId = useId();
  const [draft, setDraft] = useState<string>();
  const [active, setActive] = useState(0);
  const typed = draft?.trim() ?? "";
  const name = useDebounced(typed);
  const found = useResource(
    async (signal) => (name ? lookUp(name, excludedId, signal) : undefined),
    [name, excludedId],
  );
  const [hasFocus, setFocus] = useState(false);
  const isSettled = typed !== "" && typed === name && !found.loading;
  const options = (isSettled && found.value?.options) || [];
  const isOpen = isSettled && hasFocus;
  const latest = useRef(typed);
  latest.current = typed;

  function pick(entity: Entity | undefined) {
    if (!entity) return;
    setDraft(undefined);
    onPick(entity);
  }

  /** Picks without waiting for the list. On leaving the field, only a sure match counts. */
  async function pickTyped(mustBeSure: boolean) {
    const { options } = await lookUp(typed, excludedId).catch(() => ({ options: [] as Entity[] }));
    const sure = options.find((entity) => isCalled(entity, typed));
    if (latest.current === typed) pick(sure ?? (mustBeSure ? undefined : options[0]));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (draft === undefined) return;
    if (event.key === "ArrowDown") setActive(Math.max(Math.min(active + 1, options.length - 1), 0));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter" && isSettled) pick(options[active]);
    else if (event.key === "Enter") typed && pickTyped(false);
    else if (event.key === "Escape") setDraft(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div class="picker">
      <input
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls={listId}
        aria-activedescendant={options[active] && `${listId}-${active}`}
        autocomplete="off"
        placeholder={placeholder}
        value={draft ?? chosen}
        onInput={(event) => {
          setDraft(event.currentTarget.value);
          setActive(0);
          if (chosen) onClear?.();
        }}
        onFocus={(event) => {
          setFocus(true);
          event.currentTarget.select();
        }}
        onBlur={() => {
          setFocus(false);
          if (typed) pickTyped(true);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={listId} class="popover" role="listbox" aria-label={label} hidden={!isOpen}>
        {options.map((entity, index) => (
          <button
            key={entity.id}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            // Keeps the focus in the field, whose blur would close the list before the click.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => pick(entity)}
          >
            <TypeDot type={entity.type} />
            <span class="clipped">{entity.name}</span>
            <small>{entity.type}</small>
          </button>
        ))}
        {isOpen && options.length === 0 && <p class="hint">{found.error ?? found.value?.reason}</p>}
      </div>
      {isSettled && !hasFocus && (
        <p class="hint">{found.error ?? found.value?.reason ?? "Pick one from the list."}</p>
      )}
    </div>
  );
}
