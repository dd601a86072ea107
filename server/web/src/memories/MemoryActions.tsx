import { useState } from "preact/hooks";
import { fetchMemory } from "../api/routes";
import type { Memory } from "../api/types";
import { forgetMemory, redactMemory } from "../api/writes";
import { count, messageOf, shorten } from "../format";
import { ActionDialog } from "../widgets/ActionDialog";
import { Problem } from "../widgets/Loaded";
import { TextField } from "../widgets/TextField";
import { MemoryDialog } from "./MemoryDialog";

interface Props {
  memory: Memory;
  onClose: () => void;
}

const stillIn = (files: string[] = []) => files.map((file) => `The file ${file} still holds the text.`);

function RedactDialog({ memory, onClose }: Props) {
  // Whatever is selected on the page is most likely what should go.
  const [text, setText] = useState(() =>
    memory.content.includes(`${getSelection()}`) ? `${getSelection()}` : "",
  );
  async function redact() {
    const { also_in, still_in } = await redactMemory(memory.id, text);
    const others =
      also_in.length > 0
        ? [`It is erased here, and is also in ${count(also_in.length, "other memory", "other memories")}.`]
        : [];
    return [...others, ...stillIn(still_in)].join(" ");
  }
  return (
    <ActionDialog
      title="Erase a piece of text"
      verb="Erase"
      action={text ? redact : undefined}
      onClose={onClose}
    >
      <blockquote>{shorten(memory.content, 600)}</blockquote>
      <TextField label="The text to erase, exactly as it is written" value={text} onChange={setText} />
      <p class="hint">It leaves this memory, its history and the store's files. This cannot be undone.</p>
    </ActionDialog>
  );
}

function ForgetDialog({ memory, onClose }: Props) {
  const [purge, setPurge] = useState(false);
  const forget = async () => stillIn((await forgetMemory(memory.id, purge)).still_in).join(" ");
  return (
    <ActionDialog title="Forget this memory?" verb="Forget" action={forget} onClose={onClose}>
      <blockquote>{shorten(memory.content, 600)}</blockquote>
      <label class="choice">
        <input type="checkbox" onChange={(event) => setPurge(event.currentTarget.checked)} />
        Erase it from the disk now
      </label>
      <p class="hint">The facts that only it states go with it. This cannot be undone.</p>
    </ActionDialog>
  );
}

const DIALOGS = { "Edit…": MemoryDialog, "Redact…": RedactDialog, "Forget…": ForgetDialog };

export function MemoryActions({ memory }: { memory: Memory }) {
  const [opened, setOpened] = useState<{ Dialog: typeof ForgetDialog; whole: Memory }>();
  const [error, setError] = useState<string>();
  // As of a date, a list has only the sentences said by then, and saving those would drop the rest.
  const open = (Dialog: typeof ForgetDialog) =>
    fetchMemory(memory.id).then(
      (whole) => setOpened({ Dialog, whole }),
      (failure) => setError(messageOf(failure)),
    );
  return (
    <div class="buttons memory-actions">
      {Object.entries(DIALOGS).map(([label, Dialog]) => (
        <button key={label} type="button" onClick={() => open(Dialog)}>
          {label}
        </button>
      ))}
      <Problem message={error} />
      {opened && <opened.Dialog memory={opened.whole} onClose={() => setOpened(undefined)} />}
    </div>
  );
}
