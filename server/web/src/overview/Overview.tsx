import type { ComponentChildren } from "preact";
import { fetchCentral, fetchChanges, fetchClusters, fetchFacts } from "../api/routes";
import type { Fact, Stats } from "../api/types";
import { FactSentence } from "../entity/FactSentence";
import { count, localDay, number } from "../format";
import { asOfTime } from "../state/scope";
import { EntityLink, TypeDot } from "../widgets/EntityLink";
import { Loaded } from "../widgets/Loaded";
import { LongList } from "../widgets/LongList";
import { useResource } from "../widgets/useResource";
import { Growth } from "./Growth";

const WEEK_MS = 7 * 24 * 3600 * 1000;
const NAMED_MEMBERS = 6;

const present = () => Date.parse(asOfTime.peek()) || Date.now();

function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="panel stack" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function MainEntities() {
  const found = useResource(fetchCentral, []);
  return (
    <Loaded resource={found}>
      {(entities) => (
        <ul class="ranking">
          {entities.length === 0 && <li class="hint">No entities are linked yet.</li>}
          {entities.map(({ id, name, type, score, degree }) => (
            <li key={id}>
              <TypeDot type={type} />
              <EntityLink id={id} name={name} />
              <meter aria-label={`How central ${name} is`} value={score} max={entities[0]?.score} />
              <span class="hint">{count(degree, "link")}</span>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Clusters() {
  const found = useResource(fetchClusters, []);
  return (
    <Loaded resource={found}>
      {(clusters) => (
        <ul class="facts">
          {clusters.length === 0 && <li class="hint">No entities are linked yet.</li>}
          {clusters.map(({ size, entities }) => (
            <li key={entities[0]?.id} class="chips">
              {entities.slice(0, NAMED_MEMBERS).map(({ id, name }) => (
                <span key={id} class="chip">
                  <EntityLink id={id} name={name} />
                </span>
              ))}
              {size > NAMED_MEMBERS && <span class="hint">and {number(size - NAMED_MEMBERS)} more</span>}
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Commitments() {
  const found = useResource((signal) => fetchFacts({ predicate: "committed_to" }, signal), []);
  const today = localDay(present());
  const soonest = (a: Fact, b: Fact) => (a.due ?? "9999").localeCompare(b.due ?? "9999");
  return (
    <Loaded resource={found}>
      {(facts) =>
        facts.length === 0 ? (
          <p class="hint">None are open.</p>
        ) : (
          <LongList label="Commitments" class="facts" items={[...facts].sort(soonest)} step={8}>
            {(fact) => (
              <li key={fact.subject_id + fact.object}>
                <FactSentence fact={fact} />
                {fact.due && (
                  <span class={fact.due < today ? "tag warning" : "tag"}>
                    {fact.due < today ? "was due" : "due"} {fact.due}
                  </span>
                )}
              </li>
            )}
          </LongList>
        )
      }
    </Loaded>
  );
}

function Week() {
  const found = useResource(
    (signal) => fetchChanges(new Date(present() - WEEK_MS).toISOString(), signal),
    [],
  );
  return (
    <Loaded resource={found}>
      {(changes) => (
        <>
          <p class="hint">
            {count(changes.total_began, "fact")} began, {number(changes.total_ended)} ended, and{" "}
            {count(changes.total_new_entities, "entity is", "entities are")} new.
          </p>
          <ul class="timeline">
            {(["ended", "denied", "began"] as const).flatMap((turn) =>
              [...changes[turn]].reverse().map((fact) => (
                <li key={turn + JSON.stringify(fact)} class={turn}>
                  <p class="details">
                    <time>{turn === "ended" ? fact.to_day : fact.from_day}</time> <b>{turn}</b>
                    {fact.disputed && <span class="tag warning">disputed</span>}
                  </p>
                  <FactSentence fact={fact} />
                </li>
              )),
            )}
          </ul>
        </>
      )}
    </Loaded>
  );
}

export function Overview({ stats }: { stats: Stats }) {
  return (
    <main class="page overview">
      <Panel title="Growth">
        <h2>
          {count(stats.memories, "memory", "memories")}, {count(stats.entities, "entity", "entities")} and{" "}
          {count(stats.facts, "fact")}
        </h2>
        <Growth />
      </Panel>
      <Panel title="Main entities">
        <MainEntities />
      </Panel>
      <Panel title="Clusters">
        <Clusters />
      </Panel>
      <Panel title="Open commitments">
        <Commitments />
      </Panel>
      <Panel title="The last seven days">
        <Week />
      </Panel>
    </main>
  );
}
