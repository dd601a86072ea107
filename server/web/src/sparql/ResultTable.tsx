import { useState } from "preact/hooks";
import { entityIdOf, fetchNames, type Table, type Term } from "../api/sparql";
import { count, number } from "../format";
import { EntityLink } from "../widgets/EntityLink";
import { MemoryText } from "../widgets/MemoryText";
import { useResource } from "../widgets/useResource";

const PAGE = 50;

const PREFIXES = Object.entries({
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  rdfs: "http://www.w3.org/2000/01/rdf-schema#",
  xsd: "http://www.w3.org/2001/XMLSchema#",
  owl: "http://www.w3.org/2002/07/owl#",
  skos: "http://www.w3.org/2004/02/skos/core#",
  prov: "http://www.w3.org/ns/prov#",
  schema: "https://schema.org/",
  ml: "urn:memlace:vocab:",
  mlx: "urn:memlace:x:",
  meta: "urn:memlace:meta:",
});

function abbreviate(iri: string): string {
  const known = PREFIXES.find(([, start]) => iri.startsWith(start));
  return known ? `${known[0]}:${iri.slice(known[1].length)}` : `<${iri}>`;
}

function Cell({ term, names }: { term?: Term; names?: Map<string, string> }) {
  if (!term) return null;
  const name = term.type === "uri" && names?.get(term.value);
  if (name)
    return (
      <span title={term.value}>
        <EntityLink id={entityIdOf(term.value)} name={name} />
      </span>
    );
  if (term.type === "uri") return <code title={term.value}>{abbreviate(term.value)}</code>;
  return term.type === "bnode" ? <code>_:{term.value}</code> : <MemoryText content={term.value} />;
}

export function ResultTable({ table: { columns, rows } }: { table: Table }) {
  const [start, setStart] = useState(0);
  const end = Math.min(start + PAGE, rows.length);
  const terms = rows.slice(start, end).flatMap((row) => Object.values(row));
  const iris = [...new Set(terms.flatMap((term) => (term?.type === "uri" ? term.value : [])))];
  const { value: names } = useResource((signal) => fetchNames(iris, signal), [iris], "");
  return (
    <div class="stack">
      <div class="buttons">
        <output class="hint">
          {rows.length > PAGE && `${number(start + 1)}–${number(end)} of `}
          {count(rows.length, "row")}
        </output>
        {rows.length > PAGE && (
          <>
            <button type="button" disabled={start === 0} onClick={() => setStart(start - PAGE)}>
              Previous
            </button>
            <button type="button" disabled={end === rows.length} onClick={() => setStart(end)}>
              Next
            </button>
          </>
        )}
      </div>
      <div class="table">
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(start, end).map((row) => (
              <tr key={row}>
                {columns.map((column) => (
                  <td key={column}>
                    <Cell names={names} term={Object.hasOwn(row, column) ? row[column] : undefined} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
