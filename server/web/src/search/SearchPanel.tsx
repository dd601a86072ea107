import { useLayoutEffect, useState } from "preact/hooks";
import type { Entity } from "../api/types";
import { question } from "../state/exploration";
import { TypeDot } from "../widgets/EntityLink";
import { EntityPicker } from "../widgets/EntityPicker";
import { IconButton } from "../widgets/IconButton";
import { AnswerCard, isQuestion } from "./AnswerCard";
import { ALL_MEMORIES, BrowseFilters, type Browsing } from "./BrowseFilters";
import { Results } from "./Results";

/** Searches memories, and answers questions. Until there is a text, it lists them. */
export function SearchPanel({ hidden }: { hidden: boolean }) {
  const text = question.value;
  const [draft, setDraft] = useState(text);
  const [submissions, setSubmissions] = useState(0);
  const [entities, setEntities] = useState<Entity[]>([]);
  const [browsing, setBrowsing] = useState<Browsing>();
  const narrowing = { ...(browsing ?? ALL_MEMORIES), entities: entities.map(({ id }) => id) };
  // Back and Forward change the question too.
  useLayoutEffect(() => setDraft(text), [text]);

  function submit(event: Event) {
    event.preventDefault();
    question.value = draft.trim();
    setSubmissions(submissions + 1);
  }

  function edit(typed: string) {
    setDraft(typed);
    if (!typed) question.value = "";
  }

  const without = (removed: Entity) => entities.filter(({ id }) => id !== removed.id);

  return (
    <section class="tool" aria-label="Search" hidden={hidden}>
      <form class="stack" onSubmit={submit}>
        <div class="search-box">
          <input
            type="search"
            aria-label="Search memories"
            placeholder="Ask about anything remembered"
            value={draft}
            onInput={(event) => edit(event.currentTarget.value)}
          />
          <IconButton icon="search" type="submit" label="Run the search" />
        </div>
        <EntityPicker
          label="Only memories about"
          placeholder="Only memories about…"
          onPick={(entity) => setEntities([...without(entity), entity])}
        />
        {entities.length > 0 && (
          <div class="chips">
            {entities.map((entity) => (
              <span key={entity.id} class="chip">
                <TypeDot type={entity.type} />
                <span class="clipped">{entity.name}</span>
                <IconButton
                  icon="close"
                  label={`Remove ${entity.name}`}
                  onClick={() => setEntities(without(entity))}
                />
              </span>
            ))}
          </div>
        )}
        <button
          type="button"
          class="link small"
          aria-expanded={!!browsing}
          onClick={() => setBrowsing(browsing ? undefined : ALL_MEMORIES)}
        >
          {browsing ? "Clear project, session and date" : "By project, session or date"}
        </button>
        {browsing && <BrowseFilters value={browsing} onChange={setBrowsing} />}
      </form>
      <div key={`${submissions} ${text}`} class="scrolls">
        {isQuestion(text) && <AnswerCard text={text} narrowing={narrowing} />}
        <Results text={text} narrowing={narrowing} />
      </div>
    </section>
  );
}
