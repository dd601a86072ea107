// Tools for the Vercel AI SDK.

import { jsonSchema, type ToolSet, tool } from "ai";
import type { Recall, User } from "./index.js";

function oneText<Name extends string>(name: Name, description: string) {
  const properties = { [name]: { type: "string", description } } as const;
  return jsonSchema<Record<Name, string>>({
    type: "object",
    properties,
    required: [name],
    additionalProperties: false,
  });
}

/** The application chooses the user. Nothing that a model sends can name another. */
export function memoryTools(recall: Recall, { userId }: User = {}): ToolSet {
  return {
    addMemory: tool({
      description: "Remember something that the user said, for later conversations.",
      inputSchema: oneText("content", "One or more whole sentences, with names in full."),
      execute: async ({ content }) => ({ id: (await recall.add({ content, userId })).id }),
    }),
    searchMemory: tool({
      description: "Find what is remembered about a topic. Sentences under `outdated` no longer hold.",
      inputSchema: oneText("query", "A question, or keywords."),
      execute: async ({ query }) => {
        const hits = await recall.search({ query, userId, limit: 5 });
        return hits.map((hit) => ({
          text: hit.passage ?? hit.content,
          said: hit.created_at,
          score: hit.score,
          outdated: hit.outdated ?? [],
        }));
      },
    }),
    askMemory: tool({
      description: "Answer one question from memory. The answer is null if there is no record.",
      inputSchema: oneText("question", "A whole question."),
      execute: async ({ question }) => {
        const { short_answer, answer, citations } = await recall.ask({ query: question, userId });
        return { answer: short_answer ?? answer, sources: citations.map((citation) => citation.text) };
      },
    }),
  };
}
