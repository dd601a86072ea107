import type { EditorView } from "@codemirror/view";
import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { runSparql } from "../api/sparql";
import { openedQuery } from "../state/exploration";
import { asOf } from "../state/scope";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";
import { createEditor, showMistake } from "./editor";
import { EXAMPLES } from "./examples";
import { ResultTable } from "./ResultTable";

export function SparqlView({ hidden }: { hidden: boolean }) {
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>();
  // Counting runs lets the same text run again. Without a query, the one in flight is aborted.
  const [job, setJob] = useState<{ query?: string; runs: number; asOf?: string }>({ runs: 0 });
  const run = useCallback(
    (query: string) => setJob(({ runs }) => ({ query, runs: runs + 1, asOf: asOf.peek() })),
    [],
  );
  const answer = useResource(
    async (signal) => (job.query === undefined ? undefined : runSparql(job.query, signal)),
    [job],
    // A query may be slow, so it runs only when it is asked to.
    "",
  );
  useLayoutEffect(() => {
    if (answer.error && editor.current) showMistake(editor.current, answer.error);
  }, [answer.error]);
  const isRunning = answer.loading && job.query !== undefined;

  useLayoutEffect(() => {
    editor.current = createEditor(container.current as HTMLElement, run);
    return () => editor.current?.destroy();
  }, [run]);

  const runExample = useCallback(
    (query: string) => {
      editor.current?.dispatch({ changes: { from: 0, to: editor.current.state.doc.length, insert: query } });
      run(query);
    },
    [run],
  );

  const opened = openedQuery.value;
  useLayoutEffect(() => {
    if (opened) runExample(opened);
    openedQuery.value = "";
  }, [opened, runExample]);

  return (
    <main class="sparql" hidden={hidden}>
      <nav aria-label="Examples">
        <h3>Examples</h3>
        <ul class="menu">
          {EXAMPLES.map(({ title, query }) => (
            <li key={title}>
              <button type="button" aria-pressed={query === job.query} onClick={() => runExample(query)}>
                {title}
              </button>
            </li>
          ))}
        </ul>
        <p class="hint">
          The prefixes rdf, rdfs, xsd, owl, skos, prov, schema, ml, mlx and meta are declared already.
        </p>
      </nav>
      <div class="stack">
        <div ref={container} class="editor" />
        <div class="buttons">
          <button
            type="button"
            class="primary"
            onClick={() => run(editor.current?.state.doc.toString() ?? "")}
          >
            Run
          </button>
          {isRunning && (
            <button type="button" onClick={() => setJob({ runs: job.runs })}>
              Stop
            </button>
          )}
          <span class="hint">Ctrl+Enter or ⌘+Enter runs it too.</span>
          {job.query !== undefined && job.asOf !== asOf.value && (
            <span class="tag warning">These results are as of {job.asOf || "now"}. Run it again.</span>
          )}
        </div>
        <section aria-label="Answer">
          {job.query === undefined ? (
            job.runs > 0 && (
              <p class="hint" role="status">
                Stopped.
              </p>
            )
          ) : (
            <Loaded key={job.runs} resource={answer}>
              {(value) =>
                typeof value === "boolean" ? (
                  <output class="verdict">{value ? "Yes" : "No"}</output>
                ) : (
                  <ResultTable table={value} />
                )
              }
            </Loaded>
          )}
        </section>
      </div>
    </main>
  );
}
