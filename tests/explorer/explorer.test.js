import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { crowd, duplicates, MARKUP, MARKUP_NAMESPACE, markup, story } from "./fixtures.js";
import { eventually, shows } from "./page.js";
import { scenariosOn } from "./scenario.js";
import { Store } from "./store.js";

const store = new Store();

const scenario = scenariosOn(store, () => {
  store.import("default", story);
  store.import("duplicates", duplicates);
  store.import("guarded", duplicates);
  for (const namespace of ["picking", "waiting", "retracting"]) store.import(namespace, duplicates);
  store.import("evening", [
    { content: "Lena Dahl lives in Malmö.", created_at: "2025-03-10T20:00:00-08:00" },
  ]);
  store.import("crowd", crowd);
  store.import(MARKUP_NAMESPACE, markup);
});

scenario(
  "search shows its factors, filters by entity and leads into the graph",
  {},
  async (explorer, page) => {
    const question = "Why did the trial fail?";
    await explorer.search(question);
    const best = explorer.items("Results").first();
    await shows(best, /salt water/);
    const bars = await best
      .getByRole("meter")
      .evaluateAll((meters) => meters.map((meter) => [meter.ariaLabel, meter.value]));
    const { factors } = store.run("search", question).results[0];
    assert.deepEqual(
      bars.map(([name]) => name),
      ["semantic", "keyword", "entity", "path", "recency", "frequency"],
    );
    for (const [name, value] of bars) assert.ok(Math.abs(value - factors[name]) < 0.01, name);
    assert.equal(factors.frequency, 0, "browsing does not count as use");

    await best.click();
    await eventually(() => explorer.drawn("node.lit"), ["Lantern"]);
    await explorer.press("Lantern", best);
    await shows(explorer.items("Current"), /Lantern depends on Buoy/);

    await explorer.pick("Only memories about", "Ravi Menon");
    await page.getByText("Nothing that is remembered fits that.").waitFor();
    await explorer.press("Show weak matches");
    await eventually(
      async () => (await explorer.items("Results").allInnerTexts()).map((text) => /ravi/i.test(text)),
      [true, true],
    );
    await explorer.press("Remove Ravi Menon");
    await shows(best, /salt water/);
    assert.match(page.url(), /entity=e_/);
  },
);

scenario("the graph filters and expands", {}, async (explorer, page) => {
  const { nodes } = store.run("get-knowledge-graph");
  await eventually(() => explorer.drawn(), nodes.map(({ name }) => name).sort());
  await explorer.press("person", page.getByRole("group", { name: "Legend" }));
  await eventually(() => explorer.drawn(), ["Amara Nwosu", "Ingrid Solheim", "Ravi Menon"]);
  await page.getByLabel("Filter by type").selectOption("technology");
  await eventually(() => explorer.drawn(), ["Kafka", "PostgreSQL", "Rust"]);
  await explorer.press("Reset");
  await page.getByLabel("Filter by predicate").selectOption("reports_to");
  await eventually(() => explorer.drawn("edge"), ["reports to", "reports to"]);
  await explorer.press("Reset");
  await page.getByLabel("Weak links").check();
  await eventually(async () => (await explorer.drawn("edge")).includes("mentioned with"), true);
  await explorer.press("Reset");

  await page.getByLabel("Filter by name").fill("buo");
  await eventually(() => explorer.drawn(), ["Buoy"]);
  await explorer.clickNode("Buoy", "dblclick");
  await eventually(() => explorer.drawn(), ["Buoy", "Kafka", "Lantern", "PostgreSQL"]);
  await explorer.press("Collapse");
  await eventually(() => explorer.drawn(), ["Buoy"]);
});

scenario("an entity shows its facts, sources and timeline, as of a date too", {}, async (explorer, page) => {
  await explorer.clickNode("Ingrid Solheim");
  await shows(explorer.items("Current"), /lives in Trondheim\s+since 2025-06-02/);
  await shows(explorer.items("Past"), /lives in Bergen\s+2025-01-06 to 2025-06-02/);
  await explorer
    .items("Past")
    .getByRole("button", { name: /source/ })
    .click();
  await shows(explorer.items("Sources"), /Ingrid lives in Bergen\./);
  await explorer.press("Timeline");
  await shows(
    explorer.items("Timeline"),
    /moved to Trondheim.*ended\s+Ingrid Solheim lives in Bergen.*founded/s,
  );

  await page.getByLabel("As of").fill("2025-03-01");
  await shows(explorer.items("Timeline"), /^(?!.*Trondheim).*Bergen/s);
  await explorer.press("Facts");
  await shows(explorer.items("True on 2025-03-01"), /lives in Bergen/);
  await shows(explorer.items("Later"), /lives in Trondheim/);
  await eventually(() => explorer.drawn("node[label = 'Bergen'][[degree > 0]]"), ["Bergen"]);
  assert.deepEqual(await explorer.drawn("node[label = 'Trondheim'][[degree > 0]]"), []);
  await explorer.search("Where does Ingrid live?");
  await shows(explorer.items("Results"), /^(?!.*Trondheim).*Bergen/s);

  await page.reload();
  await shows(explorer.items("True on 2025-03-01"), /lives in Bergen/);
  await explorer.press("SPARQL");
  await explorer.query("SELECT ?home { [] schema:homeLocation/rdfs:label ?home }");
  await shows(page.getByRole("cell"), /^Bergen$/);
  await explorer.press("Back to now");
  await page.getByText("These results are as of 2025-03-01.").waitFor();
  await explorer.press("Run");
  await shows(page.getByRole("cell"), /^Trondheim$/);
});

scenario("a connection is drawn between two entities", {}, async (explorer, page) => {
  await explorer.press("Connect");
  await explorer.pick("From", "Ravi Menon");
  await page.getByRole("combobox", { name: "To", exact: true }).fill("trond");
  await page.getByRole("option", { name: /Trondheim/ }).waitFor();
  await page.keyboard.press("Enter");
  await shows(explorer.items("Paths").first(), /3 hops.*Ingrid Solheim lives in Trondheim/is);
  await eventually(() => explorer.drawn("edge.lit"), ["lives in", "reports to", "reports to"]);
  await explorer.press("Draw", explorer.items("Paths").nth(1));
  await eventually(async () => (await explorer.drawn("edge.lit")).length, 4);
  await page.getByLabel("As of").fill("2025-04-01");
  await page.getByText("No connection within 4 hops.").waitFor();
  await eventually(() => explorer.drawn(".lit"), []);
});

scenario("entities merge and facts are retracted, once confirmed", {}, async (explorer, page) => {
  const facts = (entity, ...flags) =>
    store.run("--namespace", "duplicates", "facts", entity, ...flags).facts.map(({ object }) => object);
  await page.getByLabel("Namespace").selectOption("duplicates");
  await explorer.select("Bob Lund");
  await explorer.press("Merge…");
  await explorer.pick("Merge into", "Robert Lund");
  await explorer.press("Merge", explorer.dialog);
  await shows(explorer.panel, /Robert Lund\s+Also called Bob Lund/);
  await eventually(() => explorer.drawn("node[label $= 'Lund']"), ["Robert Lund"]);
  assert.deepEqual(facts("Robert Lund"), ["Riga", "Quillon"]);

  const retract = (object) =>
    explorer.press("Retract…", explorer.items("Current").filter({ hasText: object }));
  await retract("Riga");
  await explorer.press("Cancel");
  assert.deepEqual(facts("Robert Lund"), ["Riga", "Quillon"]);
  await retract("Riga");
  await page.getByLabel("Ended on").fill("2025-05-01");
  await explorer.press("Retract", explorer.dialog);
  await shows(explorer.items("Past"), /Riga\s+2025-01-01 to 2025-05-01/);
  await retract("Quillon");
  await page.getByLabel("It was never true").check();
  await explorer.press("Retract", explorer.dialog);
  await eventually(() => explorer.items("Current").count(), 0);
  assert.deepEqual(facts("Robert Lund", "--as-of", "2025-02-01"), ["Riga"]);
});

scenario(
  "typing another name drops the entity that was picked",
  { place: { namespace: "picking" } },
  async (explorer, page) => {
    await explorer.select("Bob Lund");
    await explorer.press("Merge…");
    await explorer.pick("Merge into", "Maren Holt");
    await page.getByRole("combobox", { name: "Merge into" }).fill("Robert Lund");
    const merge = explorer.dialog.getByRole("button", { name: "Merge", exact: true });
    await eventually(() => merge.isDisabled(), true);
    await page.getByRole("option", { name: /Robert Lund/ }).waitFor();
    await page.keyboard.press("Enter");
    await merge.click();
    await shows(explorer.panel, /Robert Lund\s+Also called Bob Lund/);
  },
);

scenario(
  "a retraction that is under way cannot be cancelled",
  { place: { namespace: "waiting" } },
  async (explorer, page) => {
    const held = new Promise((resolve) => page.route("**/api/facts/retract*", resolve));
    await explorer.select("Bob Lund");
    await explorer.press("Retract…");
    await explorer.press("Retract", explorer.dialog);
    const request = await held;
    await eventually(() => explorer.dialog.getByRole("button", { name: "Cancel" }).isDisabled(), true);
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
    await eventually(() => explorer.dialog.count(), 1);
    await request.continue();
    await shows(explorer.items("Past"), /Riga/);
    assert.equal(await explorer.dialog.count(), 0);
  },
);

scenario(
  "the dialog says why a fact still holds, and an undated fact can be never true",
  { place: { namespace: "retracting" } },
  async (explorer, page) => {
    const assertFact = (...words) =>
      store.run("--namespace", "retracting", "facts", "assert", "Bob Lund", ...words);
    assertFact("lives_in", "Riga", "--at", "2025-06-01");
    assertFact("born_in", "Oslo");
    await explorer.select("Bob Lund");
    const retract = (object) =>
      explorer.press("Retract…", explorer.items("Current").filter({ hasText: object }));
    await retract("Riga");
    await page.getByLabel("Ended on").fill("2025-03-01");
    await explorer.press("Retract", explorer.dialog);
    await shows(explorer.dialog.getByRole("alert"), /still holds from 2025-06-01, because an assertion/);
    await explorer.press("Close", explorer.dialog);
    await shows(explorer.items("Past"), /Riga\s+2025-01-01 to 2025-03-01/);

    await retract("Oslo");
    await page.getByLabel("It was never true").check();
    await explorer.press("Retract", explorer.dialog);
    await shows(explorer.panel, /^(?!.*Oslo).*Riga/s);
  },
);

scenario(
  "the as-of date includes its day, and days are the speaker's",
  { place: { namespace: "evening", as_of: "2025-03-10" }, timezoneId: "America/Los_Angeles" },
  async (explorer) => {
    await explorer.select("Lena Dahl");
    await shows(explorer.items("True on 2025-03-10"), /lives in Malmö\s+since 2025-03-10/);
    await explorer.press("Timeline");
    await shows(explorer.items("Timeline"), /2025-03-10\s+said/);
    await explorer.search("Where does Lena live?");
    await shows(explorer.items("Results"), /Malmö.*2025-03-10/s);
  },
);

scenario("a question that is a path opens as a query", {}, async (explorer, page) => {
  await explorer.search("Where does Amara's manager live?");
  await shows(page.getByRole("region", { name: "Search" }), /ml:reportsTo\/schema:homeLocation/);
  await explorer.press("Edit the query");
  await shows(explorer.answer, /Trondheim/);
});

scenario(
  "SPARQL runs each example, and shows errors",
  { place: { view: "sparql" } },
  async (explorer, page) => {
    const expected = [
      /schema:worksFor\s+Tidewater/,
      /Lantern\s+4/,
      /schema:Person\s+3/,
      /Ravi Menon\s+Ingrid Solheim/,
      /Ingrid lives in Bergen/,
      /Trondheim\s+0\.\d/,
      /^Yes$/,
      /Ingrid Solheim\s+mlx:manages\s+Amara Nwosu/,
    ];
    const examples = page.getByRole("navigation", { name: "Examples" }).getByRole("button");
    await eventually(() => examples.count(), expected.length);
    for (const [index, pattern] of expected.entries()) {
      await examples.nth(index).click();
      await shows(explorer.answer, pattern);
    }
    await page.getByRole("cell").getByRole("button").first().click();
    await shows(explorer.items("Current"), /reports to/);

    await explorer.press("SPARQL");
    await explorer.query("ASK { ?a schema:spouse ?b }");
    await shows(explorer.answer, /^No$/);
    await explorer.query("SELECT nonsense");
    await shows(explorer.answer.getByRole("alert"), /not valid SPARQL at line 1/);
    explorer.expectStatus(400);
  },
);

scenario(
  "10,000 entities are drawn, listed and queried a part at a time",
  { place: { namespace: "crowd" } },
  async (explorer, page) => {
    const summary = page.locator("summary");
    await shows(summary, /Showing 50 of 10,000 entities/);
    await explorer.press("Draw more");
    await shows(summary, /Showing 100 of 10,000 entities/);
    await page.getByLabel("Filter by name").fill("Hub");
    await eventually(() => explorer.drawn(), ["Hub"]);
    await explorer.select("Hub");
    await shows(explorer.panel, /Showing 25 of 1,000/);
    await explorer.press("Show more", explorer.panel);
    await eventually(() => explorer.items("Current").count(), 50);
    await explorer.press("Expand");
    await eventually(async () => (await explorer.drawn()).length, 26);
    await explorer.press("Expand more");
    await eventually(async () => (await explorer.drawn()).length, 51);

    await explorer.press("Connect", explorer.panel);
    await explorer.pick("To", "Person 7771");
    await eventually(() => explorer.drawn("node.lit"), ["Hub", "Person 7770", "Person 7771"]);

    await explorer.press("SPARQL");
    await explorer.query("SELECT ?name { [] a schema:Person ; rdfs:label ?name }");
    await shows(explorer.answer, /1–50 of 9,999 rows/);
    await explorer.press("Next");
    await shows(explorer.answer, /51–100 of 9,999 rows/);
    assert.equal(await page.getByRole("cell").count(), 50);

    const aborted = page.waitForEvent("requestfailed", (request) => request.url().includes("/sparql"));
    const sent = page.waitForRequest(/\/sparql/);
    await explorer.query(
      "SELECT (COUNT(*) AS ?n) { ?a rdfs:label ?b . ?c rdfs:label ?d . ?e rdfs:label ?f }",
    );
    await sent;
    await explorer.press("Stop");
    await aborted;
    await shows(explorer.answer, /^Stopped\.$/);
  },
);

scenario("markup stays text", {}, async (explorer, page) => {
  async function isText(locator) {
    await eventually(async () => (await locator.allInnerTexts()).join().includes(MARKUP), true);
    assert.equal(await page.locator("#injected, img, body script").count(), 0);
    assert.equal(await page.evaluate(() => window.injected), undefined);
  }
  await page.getByLabel("Namespace").selectOption({ label: MARKUP_NAMESPACE });
  await explorer.search("What did Maren paste?");
  await isText(explorer.items("Results").locator(".memory-text"));
  await isText(explorer.items("Results").locator(".tag"));
  await page.getByRole("combobox", { name: "Only memories about" }).fill("img");
  await isText(page.getByRole("listbox"));
  await explorer.select("Anvil");
  await isText(explorer.items("Current"));
  await explorer.press("Retract…");
  await isText(explorer.dialog);
  await page.keyboard.press("Escape");
  await explorer.press(MARKUP, explorer.items("Current"));
  await isText(explorer.panel.getByRole("heading"));
  await explorer.press("Timeline");
  await isText(explorer.items("Timeline"));
  await explorer.press("SPARQL");
  await explorer.query("SELECT ?text { [] schema:text ?text }");
  await isText(page.getByRole("cell"));
});

scenario("a lost server is reported, and can be tried again", {}, async (explorer, page) => {
  await explorer.press("SPARQL");
  await explorer.query("ASK { ?kept ?p ?o }");
  await page.getByLabel("Namespace").selectOption("duplicates");
  await shows(page.getByLabel("SPARQL query"), /\?kept/);
  await page.context().setOffline(true);
  await explorer.press("Refresh");
  await shows(page.getByRole("alert"), /Cannot reach the server/);
  await page.context().setOffline(false);
  // It may have come back by itself already.
  await page.getByRole("button", { name: /Try again|Refresh/ }).click();
  await shows(page.getByLabel("SPARQL query"), /\?kept/);
  explorer.problems = explorer.problems.filter((problem) => !problem.includes("ERR_INTERNET_DISCONNECTED"));
});

scenario(
  "a narrow, dark window fits, switches theme and exports",
  { viewport: { width: 375, height: 740 }, colorScheme: "dark" },
  async (explorer, page) => {
    await explorer.select("Lantern");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    const scheme = () => page.evaluate(() => getComputedStyle(document.body).colorScheme);
    assert.equal(await scheme(), "dark");
    await explorer.press("Switch between light and dark");
    await eventually(scheme, "light");

    await explorer.press("Export");
    await page.getByLabel(/Turtle/).check();
    const [download] = await Promise.all([page.waitForEvent("download"), explorer.press("Download")]);
    assert.equal(download.suggestedFilename(), "default.ttl");
    assert.match(readFileSync(await download.path(), "utf8"), /"Ingrid Solheim"/);
  },
);

// Last, because a store's first token closes it to requests without one.
scenario("a store with tokens asks for one, and keeps to its scope", {}, async (explorer, page) => {
  async function unlock(token) {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await explorer.press("Unlock");
  }
  const { token } = store.run("token", "create", "reader", "--namespace", "guarded");
  await page.goto(store.url);
  await unlock("wrong");
  await shows(page.getByRole("alert"), /did not accept/);
  await unlock(token);
  await shows(page.getByLabel("Namespace"), /^guarded$/);

  await page.reload();
  await explorer.select("Bob Lund");
  await shows(explorer.items("Current"), /Riga/);
  assert.equal(await page.getByRole("button", { name: /…|Add a memory|Import|Review/ }).count(), 0);

  const other = store.run("token", "create", "writer", "--namespace", "picking", "--write").token;
  store.run("token", "revoke", "reader");
  await unlock(other);
  await shows(page.getByLabel("Namespace"), /^picking$/);
  await page.getByRole("button", { name: "Add a memory" }).waitFor();

  await explorer.press("Forget the token");
  await page.getByLabel("Token", { exact: true }).waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  explorer.expectStatus(401);
  explorer.expectStatus(403);
});
