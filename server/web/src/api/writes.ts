import { post, request, send } from "./request";
import { entityPath, memoryPath } from "./routes";
import type { Entity, Fact, Imported } from "./types";

const timezone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const addMemory = (memory: { content: string; tags: string[]; created_at?: string }) =>
  post<{ warning?: string }>("api/memories", { ...memory, timezone: timezone(), written_by: "explorer" });

export const editMemory = (id: string, edit: { content: string; tags: string[] }) =>
  send("PATCH", memoryPath(id), edit);

export const redactMemory = (id: string, remove: string) =>
  post<{ also_in: string[]; still_in?: string[] }>(`${memoryPath(id)}/redact`, { remove });

export const forgetMemory = (id: string, purge: boolean) =>
  post<{ still_in?: string[] }>("api/forget", { id, purge });

/** The models read it in the background, so a large file does not hold up the page. */
export async function importFile(file: File): Promise<Imported> {
  const init = { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file };
  return (await request("api/import", { name: file.name, defer: true }, init)).json();
}

export type EntityChange =
  | { merge_into: string }
  | { distinct_from: string }
  | { rename: string }
  | { retype: string }
  | { alias: string }
  | { split_alias: string }
  | { split_memories: { ids: string[]; name: string } };

export const changeEntity = (id: string, change: EntityChange) =>
  post<Entity>(`${entityPath(id)}/changes`, change);

export const assertFact = (fact: {
  subject: string;
  predicate: string;
  object: string;
  at?: string;
  source?: string;
}) => post<{ facts: Fact[] }>("api/facts/assert", { ...fact, timezone: timezone() });

const tripleOf = (fact: Fact) => ({
  subject: fact.subject_id,
  predicate: fact.predicate,
  object: fact.object_id ?? fact.object,
  literal: fact.value !== undefined,
});

/** Makes a fact the user's own word, from its start. */
export const confirmFact = (fact: Fact) =>
  assertFact({ ...tripleOf(fact), at: fact.valid_from ?? undefined });

/** Ends a fact on a date, or now, or says that it was never true. Returns its periods. */
export async function retractFact(fact: Fact, how: { at?: string; never?: boolean }) {
  return (
    await post<{ facts: Fact[] }>("api/facts/retract", { ...tripleOf(fact), timezone: timezone(), ...how })
  ).facts;
}

export const undoCorrection = (id: string) =>
  request(`api/corrections/${encodeURIComponent(id)}`, {}, { method: "DELETE" });
