import { readFileSync } from "node:fs";

const TIME = "2025-01-01T00:00:00Z";

export function assertion([subject, subjectType], predicate, [object, objectType]) {
  const named = (name, type) => ({ key: name.toLowerCase().replace(/\W/g, ""), name, type });
  const claim = { subject: named(subject, subjectType), predicate, object: named(object, objectType) };
  return { correction: { action: "assert", ...claim, at: TIME, stored_at: TIME } };
}

export const story = readFileSync(new URL("../../datasets/demo/story.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

export const duplicates = [
  assertion(["Bob Lund", "person"], "lives_in", ["Riga", "place"]),
  assertion(["Robert Lund", "person"], "works_for", ["Quillon", "organization"]),
  assertion(["Maren Holt", "person"], "works_for", ["Quillon", "organization"]),
  assertion(["Maren Holt", "person"], "lives_in", ["Oslo", "place"]),
];

/** 10,000 entities: one employer, and a chain of people of whom every tenth works there. */
export const crowd = Array.from({ length: 9999 }, (_, index) => {
  const person = (number) => [`Person ${number}`, "person"];
  const knows = assertion(person(index), "knows", person((index + 1) % 9999));
  return index % 10 ? [knows] : [knows, assertion(person(index), "works_for", ["Hub", "organization"])];
}).flat();

export const MARKUP = '<img src=x onerror="window.injected=1"><b id=injected>bold</b>';
export const MARKUP_NAMESPACE = "<i id=injected>a&b</i> #?/'";

export const markup = [
  {
    content: `Maren Holt pasted ${MARKUP}<script>window.injected=1</script>`,
    tags: [MARKUP],
    speaker: MARKUP,
  },
  assertion([MARKUP, "thing"], "uses", ["Anvil", "thing"]),
];
