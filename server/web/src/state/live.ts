import { effect } from "@preact/signals";
import { fetchRevision } from "../api/routes";
import { namespace, refresh } from "./scope";
import { tokenNeeded } from "./token";

const INTERVAL_MS = 2000;

/** Refreshes the page whenever its namespace has changed, and when a lost server is back. */
export function followChanges() {
  effect(() => {
    if (!namespace.value || tokenNeeded.value) return;
    const controller = new AbortController();
    let seen: string | undefined;
    let timer: ReturnType<typeof setTimeout>;

    async function look() {
      // A refresh could take away the row that a dialog belongs to.
      if (!document.hidden && !document.querySelector("dialog[open]")) {
        const revision = await fetchRevision(controller.signal).catch(() => "");
        if (controller.signal.aborted) return;
        if (revision && seen !== undefined && revision !== seen) refresh();
        seen = revision;
      }
      timer = setTimeout(look, INTERVAL_MS);
    }

    look();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  });
}
