import { useState } from "preact/hooks";
import { fetchExport } from "../api/routes";
import { asOf, namespace } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";

const FORMATS = [
  { name: "jsonl", extension: "jsonl", label: "JSON Lines: memories and corrections" },
  { name: "turtle", extension: "ttl", label: "Turtle: everything, as RDF" },
  { name: "jsonld", extension: "jsonld", label: "JSON-LD: everything, as RDF" },
  { name: "graphml", extension: "graphml", label: "GraphML: entities and facts" },
  { name: "dot", extension: "dot", label: "Graphviz: entities and facts" },
] as const;

// The export is fetched by script, because a plain link could not send the token.
async function download({ name, extension }: (typeof FORMATS)[number], ever: boolean) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await fetchExport({ format: name, ever }));
  link.download = `${namespace.value}.${extension}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const [chosen, setChosen] = useState<(typeof FORMATS)[number]>(FORMATS[0]);
  const [ever, setEver] = useState(false);
  return (
    <ActionDialog
      title="Export this namespace"
      verb="Download"
      action={() => download(chosen, ever)}
      onlyReads
      onClose={onClose}
    >
      {FORMATS.map((format) => (
        <label key={format.name} class="choice">
          <input type="radio" name="format" checked={format === chosen} onChange={() => setChosen(format)} />
          {format.label}
        </label>
      ))}
      <label class="choice">
        <input type="checkbox" onChange={(event) => setEver(event.currentTarget.checked)} />
        Also the facts that have ended
      </label>
      {asOf.value && <p class="hint">It will be as of {asOf.value}.</p>}
    </ActionDialog>
  );
}
