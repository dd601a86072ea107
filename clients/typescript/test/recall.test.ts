// tests/client_packages.sh compiles and runs this against the installed package, with `memlace` on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { AccessError, InvalidInputError, NotFoundError, Recall, StoreError, UnavailableError } from "memlace";
import { memoryTools } from "memlace/ai";

const memlace = (...given: string[]) => execFileSync("memlace", given, { encoding: "utf8" }).trim();
const served = mkdtempSync("served-");
const token = memlace("--path", served, "token", "create", "app", "--all-namespaces", "--write");
const server = spawn("memlace", ["--path", served, "serve", "--listen", "127.0.0.1:0"]);
const [line] = await once(createInterface({ input: server.stderr }), "line");
const url: string = line.split(" ").at(-1);
after(async () => {
  server.kill();
  await once(server, "exit");
  rmSync(served, { recursive: true });
});

for (const [place, options] of Object.entries({ local: {}, server: { url, token } })) {
  test(`${place}: a memory is added, found, updated and deleted`, async () => {
    const [recall, userId] = [new Recall(options), `user ${randomUUID()}/&é`];
    const { id } = await recall.add({
      content: "I prefer dark mode.",
      userId,
      priority: "high",
      metadata: { n: 1 },
    });
    await recall.add({ content: "The project uses Vite.", userId, tags: ["a,b"] });
    const hits = await recall.search({ query: "Which mode do I prefer?", userId, limit: 1, threshold: 0.5 });
    assert.deepEqual(
      hits.map((hit) => [hit.id, hit.priority, hit.metadata]),
      [[id, "high", { n: 1 }]],
    );
    assert.deepEqual(await recall.search({ query: "dark mode", userId: "somebody else" }), []);

    await recall.update(id, { content: "I prefer light mode." });
    assert.equal((await recall.get(id)).content, "I prefer light mode.");
    await assert.rejects(new Recall({ ...options, userId: "somebody else" }).get(id), NotFoundError);
    assert.equal((await recall.getAll({ userId })).length, 2);
    assert.equal((await recall.getAll({ userId, tags: ["a,b"] }))[0].content, "The project uses Vite.");
    await recall.delete(id, { purge: true });
    await assert.rejects(recall.get(id), NotFoundError);

    assert.equal((await recall.warmup({ userId })).loaded, true);
    assert.equal((await recall.cacheStats({ userId })).memories, 1);
    assert.equal((await recall.health()).status, "ok");
  });

  test(`${place}: the graph answers`, async () => {
    const recall = new Recall({ ...options, userId: randomUUID() });
    const said = ["Ravi Menon lives in Porto.", "Ravi Menon works at Globex."];
    await Promise.all(said.map((content) => recall.add({ content })));
    assert.equal((await recall.ask({ query: "Where does Ravi live?" })).short_answer, "Porto");
    assert.match((await recall.context({ query: "Ravi's employer", maxTokens: 200 })).text, /Globex/);
    assert.equal((await recall.facts({ entity: "Ravi" })).length, 2);
    const [path] = await recall.findConnections({ from: "Porto", to: "Globex", maxDepth: 2 });
    assert.deepEqual(
      path.map((link) => link.type),
      ["lives_in", "works_for"],
    );
    assert.deepEqual(await recall.sparql({ query: "ASK { ?m a ml:Memory }" }), { head: {}, boolean: true });
    assert.match(String(await recall.sparql({ query: "CONSTRUCT WHERE { ?s rdfs:label ?o }" })), /"Porto"/);
  });

  test(`${place}: mistakes are typed, and name their cause`, async () => {
    const recall = new Recall(options);
    await assert.rejects(recall.add({ content: " " }), { name: "InvalidInputError", message: /empty/ });
    await assert.rejects(recall.sparql({ query: "SELECT" }), InvalidInputError);
    await assert.rejects(recall.get("../stats"), NotFoundError);
    await assert.rejects(recall.delete(""), InvalidInputError);
    // @ts-expect-error The types come from the OpenAPI document.
    await assert.rejects(recall.search({ query: "tea", tag: "typo" }), /no argument "tag"/);
    // @ts-expect-error Only `userId` chooses whose memories.
    await assert.rejects(recall.search({ query: "tea", namespace: "other" }), InvalidInputError);
  });
}

test("a model's arguments cannot name another user", async () => {
  const [recall, userId] = [new Recall(), randomUUID()];
  const { addMemory, searchMemory } = memoryTools(recall, { userId });
  const call = { toolCallId: "1", messages: [] };
  await addMemory.execute?.({ content: "I keep bees.", userId: "other" }, call);
  const found = await searchMemory.execute?.({ query: "bees" }, call);
  assert.equal(found[0].text, "I keep bees.");
  assert.deepEqual(await recall.getAll({ userId: "other" }), []);
});

test("what keeps it from connecting is said", async () => {
  await assert.rejects(new Recall({ url }).health(), AccessError);
  assert.throws(() => new Recall({ url: "localhost:7878" }), InvalidInputError);
  writeFileSync("file", "");
  await assert.rejects(new Recall({ path: "file" }).health(), StoreError);
  const { PATH } = process.env;
  process.env.PATH = served;
  await assert.rejects(new Recall({ path: "other" }).health(), UnavailableError).finally(() => {
    process.env.PATH = PATH;
  });
});

test("calls go on after the daemon and the bridge have ended", async () => {
  const recall = new Recall({ userId: randomUUID() });
  await recall.add({ content: "The ferry leaves at dawn." });
  memlace("stop");
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8")
    .trim()
    .split(" ")
    .map(Number);
  const bridges = children.filter((child) => child !== server.pid);
  assert.equal(bridges.length, 1);
  process.kill(bridges[0]);
  assert.equal((await recall.getAll()).length, 1);
});

test("a write whose reply is lost is retried and stored once", async () => {
  let connections = 0;
  const proxy = createServer((client) => {
    const upstream = client.pipe(connect(Number(new URL(url).port), "127.0.0.1")).unref();
    if (++connections === 1) upstream.once("data", () => client.destroy());
    else upstream.pipe(client.unref());
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const { port } = proxy.unref().address() as AddressInfo;
  const recall = new Recall({ url: `http://127.0.0.1:${port}`, token, userId: randomUUID() });
  const { id } = await recall.add({ content: "The ferry leaves at dawn.", metadata: { n: 1 } });
  assert.equal(connections, 2);
  assert.deepEqual(
    (await recall.getAll()).map((memory) => memory.id),
    [id],
  );
});

test("a slow reply is waited for until the timeout, and is then not asked for again", async () => {
  let requests = 0;
  const slow = createHttpServer((_, response) => {
    requests++;
    setTimeout(() => response.setHeader("content-type", "application/json").end("{}"), 4500).unref();
  }).listen(0, "127.0.0.1");
  await once(slow.unref(), "listening");
  const url = `http://127.0.0.1:${(slow.address() as AddressInfo).port}`;
  assert.equal((await new Recall({ url }).health()).status, "ok");
  await assert.rejects(new Recall({ url, timeout: 500 }).health(), {
    name: "UnavailableError",
    message: /too long/,
  });
  assert.ok(requests <= 2);
});
