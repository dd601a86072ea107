import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { importFile } from "../api/writes";
import { count, messageOf } from "../format";
import { namespace } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";

const SHOWN_ERRORS = 3;

const files = signal<File[]>([]);

export function chooseFiles() {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => {
    files.value = [...(input.files ?? [])];
  };
  input.click();
}

async function outcomeOf(file: File): Promise<string> {
  const { imported, corrections, skipped, rejected, errors } = await importFile(file);
  const parts = [
    `${count(imported, "memory", "memories")} imported`,
    corrections && `${count(corrections, "change")} to the graph`,
    skipped && `${skipped} already there`,
    rejected && `${rejected} rejected: ${errors.slice(0, SHOWN_ERRORS).join("; ")}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Takes the files that are dropped anywhere on the page, or chosen. */
export function ImportDialog() {
  const [isOver, setOver] = useState(false);
  const [outcomes, setOutcomes] = useState<string[]>([]);
  useEffect(() => {
    const controller = new AbortController();
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser would leave the page to show the file.
      event.preventDefault();
      const isFree = !document.querySelector("dialog[open]");
      setOver(isFree && event.type === "dragover");
      if (isFree && event.type === "drop") files.value = [...event.dataTransfer.files];
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, controller);
    return () => controller.abort();
  }, []);

  async function importAll() {
    for (const file of files.value) {
      const outcome = await outcomeOf(file).catch(messageOf);
      setOutcomes((earlier) => [...earlier, outcome]);
    }
    return "Finished. Names and facts appear as the memories are read.";
  }

  function close() {
    files.value = [];
    setOutcomes([]);
  }

  if (files.value.length === 0) return isOver ? <p class="drop">Drop to import</p> : null;
  return (
    <ActionDialog title={`Import into ${namespace.value}?`} verb="Import" action={importAll} onClose={close}>
      <ul class="facts" aria-label="Files" aria-live="polite">
        {files.value.map((file, index) => (
          <li key={file}>
            <b>{file.name}</b>
            <p class="hint">{outcomes[index]}</p>
          </li>
        ))}
      </ul>
    </ActionDialog>
  );
}
