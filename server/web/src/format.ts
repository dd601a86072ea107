import type { Fact, Memory } from "./api/types";

/** The day on which a memory was said, for its speaker. */
export function dayOf({ created_at, timezone = "+00:00" }: Memory): string {
  // Swedish dates are ISO 8601. Older browsers take only names as zones, so an offset is added by hand.
  if (!/^[+-]/.test(timezone)) return new Date(created_at).toLocaleDateString("sv", { timeZone: timezone });
  const offset = -Date.parse(`1970-01-01T00:00${timezone}`);
  return new Date(Date.parse(created_at) + offset).toISOString().slice(0, 10);
}

export const number = (value: number) => value.toLocaleString("en");

export const count = (value: number, one: string, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export const words = (predicate: string) => predicate.replaceAll("_", " ");

export const sentence = (fact: Fact) => `${fact.subject} ${words(fact.predicate)} ${fact.object}`;

/** Cuts text to about `length`, never within a surrogate pair. */
export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;

export function period({ from_day: from, to_day: to }: Pick<Fact, "from_day" | "to_day">): string {
  if (from && to) return `${from} to ${to}`;
  if (from) return `since ${from}`;
  return to ? `until ${to}` : "undated";
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The browser's day at a time. */
export const localDay = (time: number | string) => new Date(time).toLocaleDateString("sv");
