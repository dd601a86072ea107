import { useState } from "preact/hooks";
import type { Memory } from "../api/types";
import { addMemory, editMemory } from "../api/writes";
import { startOf } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";
import { DateField } from "../widgets/DateField";
import { TextField } from "../widgets/TextField";

/** Adds a memory, or edits the one that is given. */
export function MemoryDialog({ memory, onClose }: { memory?: Memory; onClose: () => void }) {
  const [content, setContent] = useState(memory?.content ?? "");
  const tagsBefore = memory?.tags.join(", ") ?? "";
  const [tagText, setTagText] = useState(tagsBefore);
  const [day, setDay] = useState("");

  async function save() {
    // A tag may have a comma in it, so those that were not touched are not read again.
    const tags =
      memory && tagText === tagsBefore ? memory.tags : tagText.split(",").flatMap((tag) => tag.trim() || []);
    if (memory) return editMemory(memory.id, { content, tags });
    return (await addMemory({ content, tags, created_at: day ? startOf(day) : undefined })).warning;
  }

  return (
    <ActionDialog
      title={memory ? "Edit this memory" : "Add a memory"}
      verb="Save"
      action={content.trim() ? save : undefined}
      onClose={onClose}
    >
      <TextField
        label="Text"
        rows={6}
        value={content}
        placeholder="Ingrid Solheim lives in Bergen."
        onChange={setContent}
      />
      <TextField label="Tags, with commas between" value={tagText} onChange={setTagText} />
      {memory ? (
        <p class="hint">The old text is kept in its history. To be rid of it, redact it.</p>
      ) : (
        <DateField label="Said on, if not today" value={day} onChange={setDay} />
      )}
    </ActionDialog>
  );
}

export function AddMemoryButton({ label }: { label: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="primary" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <MemoryDialog onClose={() => setOpen(false)} />}
    </>
  );
}
