import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../format";
import { Problem } from "./Loaded";

interface Props {
  title: string;
  verb: string;
  /** What confirming does; absent while the form is incomplete. */
  action?: () => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal form that asks for confirmation, and stays open with the error if its action fails. */
export function ActionDialog({ title, verb, action, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function confirm(event: Event) {
    event.preventDefault();
    setBusy(true);
    try {
      await action?.();
      dialog.current?.close();
    } catch (failure) {
      setError(messageOf(failure));
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form class="stack" onSubmit={confirm}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem message={error} />
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="primary" disabled={busy || !action}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
