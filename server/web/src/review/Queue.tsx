import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { fetchCorrections, fetchReview } from "../api/routes";
import type { Entity, Review } from "../api/types";
import { changeEntity, confirmFact, retractFact, undoCorrection } from "../api/writes";
import { FactSentence } from "../entity/FactSentence";
import { count, messageOf, number } from "../format";
import { refresh } from "../state/scope";
import { EntityLink, TypeDot } from "../widgets/EntityLink";
import { Quotations } from "../widgets/Evidence";
import { Loaded, Problem } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

const PAGE = 50;

interface Item {
  key: string;
  title: string;
  body: ComponentChildren;
  yes: () => Promise<unknown>;
  no: () => Promise<unknown>;
}

const Described = ({ id, name, type, mentions }: Entity) => (
  <p class="chips">
    <TypeDot type={type} />
    <EntityLink id={id} name={name} />
    <span class="hint">
      {type} · {count(mentions, "mention")}
    </span>
  </p>
);

function itemsOf({ duplicates, unsure }: Review): Item[] {
  return [
    ...duplicates.map(([lesser, kept]) => ({
      key: lesser.id + kept.id,
      title: "Are these the same?",
      body: [lesser, kept].map((entity) => <Described key={entity.id} {...entity} />),
      yes: () => changeEntity(lesser.id, { merge_into: kept.id }),
      no: () => changeEntity(lesser.id, { distinct_from: kept.id }),
    })),
    ...unsure.map(({ fact, evidence }) => ({
      key: [fact.subject_id, fact.predicate, fact.object].join(),
      title: "Is this true?",
      body: (
        <>
          <FactSentence fact={fact} />
          <Quotations evidence={evidence} />
        </>
      ),
      yes: () => confirmFact(fact),
      no: () => retractFact(fact, { never: true }),
    })),
  ];
}

/** Asks about one likely duplicate or unsure fact at a time. */
export function Queue() {
  const [skipped, setSkipped] = useState<string[]>([]);
  const limit = PAGE * (2 + Math.floor(skipped.length / PAGE));
  const found = useResource((signal) => fetchReview(limit, signal), [limit]);
  // The corrections that were made here. Only those are undone by a key.
  const [made, setMade] = useState<{ id: string; key: string }[]>([]);
  const [error, setError] = useState<string>();
  const shown = useRef<string>();
  // The item whose answer was undone is asked again, once it is back.
  const returning = useRef<string>();
  // A key that is pressed before the next item shows must not answer for it, nor twice for this one.
  const answered = useRef<Review>();
  const items = found.value ? itemsOf(found.value).filter(({ key }) => !skipped.includes(key)) : [];
  // What arrives meanwhile must not take the place of the item that is being read.
  const withKey = (wanted?: string) => items.find(({ key }) => key === wanted);
  const item = withKey(returning.current) ?? withKey(shown.current) ?? items[0];
  shown.current = item?.key;
  if (shown.current === returning.current) returning.current = undefined;

  async function act(work: () => Promise<void>) {
    if (answered.current === found.value) return;
    answered.current = found.value;
    setError(undefined);
    await work().catch((failure) => setError(messageOf(failure)));
    refresh();
  }

  const decide = (key: string, verdict: Item["yes"]) => () =>
    act(async () => {
      await verdict();
      setMade([...made, ...(await fetchCorrections(1)).map(({ id }) => ({ id, key }))]);
    });
  const undo =
    ({ id, key }: (typeof made)[number]) =>
    () =>
      act(async () => {
        returning.current = key;
        setMade(made.slice(0, -1));
        await undoCorrection(id);
      });
  const last = made.at(-1);
  const choices = [
    { key: "y", label: "Yes", run: item && decide(item.key, item.yes) },
    { key: "n", label: "No", run: item && decide(item.key, item.no) },
    { key: "s", label: "Skip", run: item && (() => setSkipped([...skipped, item.key])) },
    { key: "u", label: "Undo", run: last === undefined ? undefined : undo(last) },
  ];

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      const isTyping = (event.target as Element).closest("input, select, textarea, dialog");
      if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      choices.find(({ key }) => key === event.key.toLowerCase())?.run?.();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <Loaded resource={found}>
      {({ total }) => (
        <div class="stack">
          <div class="stack question" aria-live="polite">
            <h2>{item?.title ?? "Nothing is left to review"}</h2>
            {item?.body}
          </div>
          <Problem message={error} />
          <div class="buttons">
            {choices.map(({ key, label, run }) => (
              <button
                key={key}
                type="button"
                aria-label={label}
                aria-keyshortcuts={key}
                disabled={!run}
                onClick={run}
              >
                {label} <kbd>{key.toUpperCase()}</kbd>
              </button>
            ))}
            <span class="hint">
              {number(Math.max(total - skipped.length, 0))} left
              {skipped.length > 0 && `, ${number(skipped.length)} skipped`}
            </span>
          </div>
        </div>
      )}
    </Loaded>
  );
}
