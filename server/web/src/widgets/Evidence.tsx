import type { Evidence, Side } from "../api/types";

function Quotation({ evidence: { sentence, day, source }, lead }: { evidence: Evidence; lead?: string }) {
  return (
    <li>
      <p dir="auto">
        {lead && <b>{lead}: </b>}
        {sentence ?? "Asserted."}
      </p>
      <p class="details">
        <time>{day}</time>
        {source && <span>{source}</span>}
      </p>
    </li>
  );
}

export function Quotations({ evidence }: { evidence: Evidence[] }) {
  return (
    <ul class="sources" aria-label="Evidence">
      {evidence.map((it) => (
        <Quotation key={JSON.stringify(it)} evidence={it} />
      ))}
    </ul>
  );
}

/** Both sides of a dispute, if there is one. */
export function Dispute({ sides }: { sides?: Side[] }) {
  if (!sides?.length) return null;
  const hasRivals = new Set(sides.map(({ object }) => object)).size > 1;
  return (
    <div class="dispute">
      <span class="tag warning">disputed</span>
      <ul class="sources" aria-label="Sides">
        {sides.map((side) => (
          <Quotation
            key={JSON.stringify(side)}
            evidence={side.evidence}
            lead={side.denies ? "Denied" : hasRivals ? side.object : "Stated"}
          />
        ))}
      </ul>
    </div>
  );
}
