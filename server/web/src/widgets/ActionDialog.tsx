import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../format";
import { refresh } from "../state/scope";
import { Problem } from "./Loaded";

interface Props {
  title: string;
  verb: string;
  /** What confirming does; absent while the form is incomplete. A text that it returns is shown before the dialog closes. */
  action?: () => Promise<unknown>;
  /** It changes nothing in the store. */
  onlyReads?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal form that asks for confirmation, and stays open with the error if its action fails. */
export function ActionDialog({ title, verb, action, onlyReads, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const isDone = useRef(false);
  const hasWritten = useRef(false);
  const titleId = useId();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const [notice, setNotice] = useState<string>();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function confirm(event: Event) {
    event.preventDefault();
    if (busy || !action) return;
    setBusy(true);
    setError(undefined);
    try {
      const outcome = await action();
      hasWritten.current = !onlyReads;
      if (typeof outcome === "string" && outcome) setNotice(outcome);
      else {
        isDone.current = true;
        return dialog.current?.close();
      }
    } catch (failure) {
      setError(messageOf(failure));
    }
    setBusy(false);
  }

  // A request that has been sent cannot be called back, so nothing may look like cancelling it.
  // Browsers let a second Escape close a dialog regardless, and then it is opened again.
  function stayOrClose() {
    if (busy && !isDone.current) return dialog.current?.showModal();
    onClose();
    // A refresh can take away the row that this dialog belongs to, so it waits until now.
    if (hasWritten.current) refresh();
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      aria-busy={busy}
      onCancel={(event) => busy && event.preventDefault()}
      onClose={stayOrClose}
    >
      <form class="stack" onSubmit={confirm}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem message={error} />
        {notice && (
          <p class="notice-text" role="alert">
            {notice}
          </p>
        )}
        <footer>
          <button type="button" disabled={busy} onClick={() => dialog.current?.close()}>
            {notice ? "Close" : "Cancel"}
          </button>
          <button type="submit" class="primary" disabled={busy || !action} hidden={notice !== undefined}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
