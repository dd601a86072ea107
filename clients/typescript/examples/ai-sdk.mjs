// An agent of the Vercel AI SDK that remembers. It runs on a fake model: put your own in its place.
//
//   npm install ai
//   node ai-sdk.mjs

import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Recall } from "memlace";
import { memoryTools } from "memlace/ai";

const recall = new Recall();

async function reply(model, userId, prompt) {
  const { text } = await generateText({
    model,
    prompt,
    tools: memoryTools(recall, { userId }),
    stopWhen: stepCountIs(4),
  });
  return text;
}

// It asks memory a question, stores anything else, and then says what the tool returned.
const fake = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => {
    const [{ text, output }] = prompt.at(-1).content;
    const [toolName, input] = text?.endsWith("?")
      ? ["askMemory", { question: text }]
      : ["addMemory", { content: text }];
    const part = output
      ? { type: "text", text: JSON.stringify(output.value) }
      : { type: "tool-call", toolCallId: "1", toolName, input: JSON.stringify(input) };
    const finishReason = { unified: output ? "stop" : "tool-calls" };
    return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  },
});

await reply(fake, "example-ingrid", "I live in Bergen.");
console.log(await reply(fake, "example-ingrid", "Where do I live?"));
