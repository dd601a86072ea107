import { fetchTimeline } from "../api/routes";
import { Loaded } from "../widgets/Loaded";
import { LongList } from "../widgets/LongList";
import { MemoryText } from "../widgets/MemoryText";
import { useResource } from "../widgets/useResource";
import { FactSentence } from "./FactSentence";

/** What was said of an entity and what changed, up to the as-of date, the newest first. */
export function Timeline({ entityId }: { entityId: string }) {
  const found = useResource((signal) => fetchTimeline(entityId, signal), [entityId]);
  return (
    <Loaded resource={found}>
      {(all) => {
        const events = [...all].reverse();
        if (events.length === 0) return <p class="hint">Nothing had happened yet.</p>;
        return (
          <LongList label="Timeline" class="timeline" items={events}>
            {(event) => (
              <li key={JSON.stringify(event)} class={event.event}>
                <p class="details">
                  <time dateTime={event.at}>{event.day}</time> <b>{event.event}</b>
                  {event.event !== "said" && event.fact.disputed && <span class="tag warning">disputed</span>}
                </p>
                {event.event === "said" ? (
                  <MemoryText content={event.content} />
                ) : (
                  <FactSentence fact={event.fact} entityId={entityId} />
                )}
              </li>
            )}
          </LongList>
        );
      }}
    </Loaded>
  );
}
