// Prints how long each call takes, for overhead.py.

import { Recall } from "../../clients/typescript/dist/index.js";

const [place, operation, texts] = JSON.parse(process.argv[2]);
const [recall, times] = [new Recall(place), []];
for (const text of texts) {
  const started = performance.now();
  await (operation === "add" ? recall.add({ content: text }) : recall.search({ query: text, limit: 5 }));
  times.push(performance.now() - started);
}
console.log(JSON.stringify(times));
