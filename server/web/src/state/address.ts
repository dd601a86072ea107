import { batch, effect } from "@preact/signals";
import { question, reveal, selectedId, switchNamespace, VIEWS, view } from "./exploration";
import { asOf, namespace } from "./scope";

/** The next change of place corrects the present one, and so is no step for Back to undo. */
let isCorrection = true;

export function correctPlace(change: () => void) {
  isCorrection = true;
  batch(change);
  isCorrection = false;
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const field = (name: string) => fields.get(name) ?? "";
  correctPlace(() => {
    if (field("namespace") !== namespace.peek()) switchNamespace(field("namespace"));
    asOf.value = field("as_of");
    question.value = field("q");
    if (field("entity")) reveal(field("entity"));
    else selectedId.value = "";
    view.value = VIEWS.find((name) => name.toLowerCase() === field("view")) ?? "Explore";
  });
}

let lastPlace = "";

function writeAddress() {
  const place = {
    namespace: namespace.value,
    q: question.value,
    entity: selectedId.value,
    view: view.value === "Explore" ? "" : view.value.toLowerCase(),
  };
  const fields = Object.entries({ ...place, as_of: asOf.value }).filter(([, value]) => value);
  const address = fields.length ? `#${new URLSearchParams(fields)}` : location.pathname;
  // Each digit of a date changes it, so that is no step either.
  const isStep = !isCorrection && JSON.stringify(place) !== lastPlace;
  history[isStep ? "pushState" : "replaceState"](null, "", address);
  lastPlace = JSON.stringify(place);
}

/** Keeps the place in the address's fragment, so that it can be reloaded, shared and gone back to. */
export function followAddress() {
  readAddress();
  addEventListener("hashchange", readAddress);
  correctPlace(() => effect(writeAddress));
}
