import type { Fact } from "./api/types";

export const day = (time: string) => time.slice(0, 10);

export const number = (value: number) => value.toLocaleString("en");

export const count = (value: number, one: string, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export const words = (predicate: string) => predicate.replaceAll("_", " ");

export const sentence = (fact: Fact) => `${fact.subject} ${words(fact.predicate)} ${fact.object}`;

/** Cuts text to about `length`, never within a surrogate pair. */
export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;

export function period({ valid_from: from, valid_to: to }: Fact): string {
  if (from && to) return `${day(from)} to ${day(to)}`;
  if (from) return `since ${day(from)}`;
  return to ? `until ${day(to)}` : "undated";
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
