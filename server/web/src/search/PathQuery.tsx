import { editQuery } from "../state/exploration";

/** The SPARQL query that a question was read as. */
export function PathQuery({ query }: { query: string }) {
  return (
    <div class="stack">
      <div class="row">
        <h3>Read as a path</h3>
        <button type="button" class="link" onClick={() => editQuery(query)}>
          Edit the query
        </button>
      </div>
      <pre>{query}</pre>
    </div>
  );
}
