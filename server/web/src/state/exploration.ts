import { batch, signal } from "@preact/signals";
import type { Edge } from "../api/types";
import { namespace } from "./scope";

const OVERVIEW_STEP = 50;
const NEIGHBOUR_STEP = 25;

/** Beyond this many entities a layout is slow, and too dense to read. */
export const MOST_DRAWN = 500;

export interface Filters {
  name: string;
  type: string;
  predicate: string;
  mentions: boolean;
}

/** What to draw above all else: a connection, or the entities of a memory. */
export interface Spotlight {
  ids: string[];
  edges: Edge[];
}

const NO_FILTERS: Filters = { name: "", type: "", predicate: "", mentions: false };

export const VIEWS = ["Explore", "Overview", "Review", "SPARQL"] as const;

export const view = signal<(typeof VIEWS)[number]>("Explore");
/** What was last asked in the search box. */
export const question = signal("");
export const tool = signal<"Search" | "Connect">("Search");
export const filters = signal(NO_FILTERS);
export const overviewLimit = signal(OVERVIEW_STEP);
/** How many neighbours to draw for each expanded entity. */
export const expansions = signal<ReadonlyMap<string, number>>(new Map());
export const selectedId = signal("");
export const spotlight = signal<Spotlight | undefined>(undefined);

export function showMoreEntities() {
  overviewLimit.value = Math.min(overviewLimit.value * 2, MOST_DRAWN);
}

/** Draws an entity's neighbours, or more of them. */
export function expand(id: string) {
  const limit = Math.min((expansions.value.get(id) ?? 0) + NEIGHBOUR_STEP, MOST_DRAWN);
  batch(() => {
    spotlight.value = undefined;
    expansions.value = new Map(expansions.value).set(id, limit);
  });
}

export function collapse(id: string) {
  expansions.value = new Map([...expansions.value].filter(([expanded]) => expanded !== id));
}

/** Opens an entity's panel, and draws it with its neighbours. */
export function reveal(id: string) {
  batch(() => {
    view.value = "Explore";
    selectedId.value = id;
    if (!spotlight.value?.ids.includes(id)) spotlight.value = undefined;
    if (!expansions.value.has(id)) expansions.value = new Map(expansions.value).set(id, NEIGHBOUR_STEP);
  });
}

/** Starts again from the most mentioned entities that pass the changed filters. */
export function applyFilters(changes: Partial<Filters>) {
  batch(() => {
    filters.value = { ...filters.value, ...changes };
    overviewLimit.value = OVERVIEW_STEP;
    expansions.value = new Map();
    spotlight.value = undefined;
  });
}

export function resetGraph() {
  batch(() => {
    applyFilters(NO_FILTERS);
    selectedId.value = "";
  });
}

export function switchNamespace(name: string) {
  batch(() => {
    resetGraph();
    question.value = "";
    namespace.value = name;
  });
}

/** A query for the editor to show and run. It is emptied once the editor has it. */
export const openedQuery = signal("");

export function editQuery(text: string) {
  openedQuery.value = text;
  view.value = "SPARQL";
}
