import { ask, type Narrowing } from "../api/routes";
import { ToGraph } from "../graph/ToGraph";
import { spotlightOf, useSpotlight } from "../graph/useSpotlight";
import { Dispute } from "../widgets/Evidence";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

export const isQuestion = (text: string) =>
  /\?$|^(who|whom|whose|what|when|where|which|why|how|is|are|was|were|do|does|did|has|have)\b/i.test(text);

/** The answer to a question, with its sources. Its path stands out in the graph. */
export function AnswerCard({ text, narrowing }: { text: string; narrowing: Narrowing }) {
  const found = useResource((signal) => ask(text, narrowing, signal), [text, narrowing]);
  const path = found.value?.path;
  useSpotlight(path && spotlightOf(path));
  return (
    <section class="card answer" aria-label="Answer to the question">
      <Loaded resource={found}>
        {({ answer, short_answer, citations, disputed }) =>
          answer === null ? (
            <p>There is no record of that.</p>
          ) : (
            <>
              {short_answer && <h2 dir="auto">{short_answer}</h2>}
              <ul class="sources" aria-label="Sources of the answer">
                {citations.map(({ text, memory, day, outdated, asserted }) => (
                  <li key={memory + text}>
                    <p dir="auto">{text}</p>
                    <p class="details">
                      <time>{day}</time>
                      {asserted && <span class="tag">asserted</span>}
                      {outdated && <span class="tag warning">outdated</span>}
                    </p>
                  </li>
                ))}
              </ul>
              <Dispute sides={disputed} />
              {path && <ToGraph />}
            </>
          )
        }
      </Loaded>
    </section>
  );
}
