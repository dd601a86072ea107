// Doing a whole job in the explorer: writing, asking, correcting and reviewing.

import assert from "node:assert/strict";
import { assertion, duplicates, story } from "./fixtures.js";
import { eventually, shows } from "./page.js";
import { scenariosOn } from "./scenario.js";
import { Store } from "./store.js";

const store = new Store();
const within = (namespace, ...words) => store.run("--namespace", namespace, ...words);
const factsOf = (namespace) =>
  within(namespace, "facts").facts.map((it) => `${it.subject} ${it.predicate} ${it.object}`);

const person = (number) => [`Person ${number}`, "person"];
/** Sixty people who are each better known than the two in the last memory. */
const town = [
  ...Array.from({ length: 120 }, (_, at) => ({
    content: `Note ${at} on [[Person ${at % 60}]].`,
    created_at: `2024-01-${1 + (at % 28)}`,
  })),
  ...Array.from({ length: 59 }, (_, at) => assertion(person(at + 1), "knows", person(Math.floor(at / 2)))),
  { content: "Zora Quist works for Yarrow Labs.", created_at: "2025-01-01" },
];

const scenario = scenariosOn(store, () => {
  store.import("default", story);
  store.import("town", town);
  store.import("reviewing", [...duplicates, { content: "Tidewater's Ingrid Solheim came." }]);
  store.import("correcting", [
    { content: "Ana Lima works for Quillon.", created_at: "2025-01-01" },
    { content: "Ana Lima lives in Porto.", created_at: "2025-01-02" },
  ]);
  const turn = (content, project, session, created_at) => ({ content, project, session, created_at });
  store.import("browsing", [
    turn("The kiln is hot.", "pottery", "s1", "2025-01-10"),
    turn("The glaze is blue.", "pottery", "s2", "2025-02-10"),
    turn("The hull is dry.", "boat", "s3", "2025-03-10"),
    { content: "It belongs to none.", created_at: "2025-04-10" },
  ]);
});

scenario(
  "memories are added, edited, redacted and forgotten",
  { place: { namespace: "my notes" } },
  async (explorer, page) => {
    await explorer.press("Add the first memory");
    await explorer.confirm("Save", {
      Text: "Maren Holt lives in Riga. Call 4471.",
      Tags: "home",
    });
    const card = explorer.items("Memories").first();
    await explorer.select("Riga");
    await card.click();
    await explorer.press("Edit…");
    await explorer.confirm("Save", { Text: "Maren Holt lives in Tartu. Call 4471." });
    await eventually(() => explorer.drawn(), ["Maren Holt", "Tartu"]);
    await explorer.panel.waitFor({ state: "detached" });
    await explorer.press("Redact…");
    await explorer.confirm("Erase", { "The text to erase": "4471" });
    await shows(card, /^(?!.*4471).*Tartu.*home/s);
    await explorer.press("Forget…");
    await explorer.confirm("Forget");
    await page.getByText("Nothing is remembered here yet").waitFor();
    explorer.expectStatus(404);
  },
);

scenario(
  "a dropped file is imported under its name, and others' memories arrive",
  { place: { namespace: "dropping" } },
  async (explorer, page) => {
    await page.getByText("Nothing is remembered here yet").waitFor();
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["Based in Oslo.\n"], "Ada Voss.md"));
      transfer.items.add(new File(["{"], "broken.json"));
      return transfer;
    });
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await explorer.press("Import", explorer.dialog);
    await shows(explorer.items("Files"), /1 memory imported\s+broken.json\s+.*JSON/s);
    await explorer.press("Close", explorer.dialog);
    await eventually(() => factsOf("dropping"), ["Ada Voss lives_in Oslo"]);
    within("dropping", "add", "Bram Okonjo lives in Accra.");
    await shows(explorer.items("Memories"), /Accra/);
    await eventually(() => explorer.drawn(), ["Accra", "Ada Voss", "Bram Okonjo", "Oslo"]);
    explorer.expectStatus(400);
  },
);

scenario(
  "memories are browsed by project, session and date",
  { place: { namespace: "browsing" } },
  async (explorer, page) => {
    const lists = (...words) =>
      eventually(
        async () => (await explorer.items("Memories").allInnerTexts()).map((text) => text.split(" ")[1]),
        words,
      );
    await explorer.press("By project, session or date");
    await page.getByLabel("Project").selectOption("pottery");
    await lists("glaze", "kiln");
    await page.getByLabel("Session").selectOption("s1");
    await lists("kiln");
    await page.getByLabel("Project").selectOption("");
    await page.getByLabel("Session").selectOption("");
    await page.getByLabel("Since").fill("2025-02-10");
    await page.getByLabel("Until").fill("2025-03-10");
    await lists("hull", "glaze");
  },
);

scenario(
  "the server lists what was said by a date, today included",
  { place: { namespace: "town", as_of: "2024-01-02" }, timezoneId: "UTC" },
  async (explorer, page) => {
    await page.getByRole("heading", { name: "10 memories" }).waitFor();
    assert.equal(await explorer.items("Memories").count(), 10);
    await explorer.press("Connect");
    await page.getByRole("combobox", { name: "From" }).fill("Zora");
    await page.getByText("Zora Quist was not yet known on 2024-01-02.").waitFor();
  },
);

scenario(
  "today's notes show as of today, wherever the browser is",
  { place: { namespace: "reviewing" }, timezoneId: "Pacific/Pago_Pago" },
  async (explorer, page) => {
    await page.getByLabel("As of").fill(await page.evaluate(() => new Date().toLocaleDateString("sv")));
    await page.getByRole("button", { name: "Back to now" }).waitFor();
    await page.locator(".scrolls .loaded[aria-busy=false]").waitFor();
    assert.equal(await explorer.items("Memories").count(), 1);
  },
);

scenario(
  "a question gets its answer, sources and path, and Back retraces the steps",
  {},
  async (explorer, page) => {
    const answer = page.getByRole("region", { name: "Answer to the question" });
    await explorer.search("Where does Amara's manager live?");
    await shows(answer, /^Trondheim.*moved to Trondheim/s);
    await eventually(() => explorer.drawn("edge.lit"), ["lives in", "reports to"]);
    await explorer.select("Amara Nwosu");
    await explorer.press("Ingrid Solheim", explorer.items("Current"));
    await shows(explorer.panel.getByRole("heading", { level: 2 }), /Ingrid/);
    await page.goBack();
    await shows(explorer.panel.getByRole("heading", { level: 2 }), /Amara/);
    await page.reload();
    await shows(answer, /^Trondheim/);
    assert.equal(await page.getByLabel("Search memories").inputValue(), "Where does Amara's manager live?");
    await explorer.search("zxqv blorptangle");
    await page.getByText("Nothing that is remembered fits that.").waitFor();
  },
);

scenario(
  "what is asked for is drawn and framed, whatever is open",
  { place: { namespace: "town" } },
  async (explorer, page) => {
    await explorer.select("Person 1");
    await page.reload();
    await eventually(() => explorer.isFramed(".chosen"), true);
    assert.equal(
      await explorer.isFramed("node"),
      false,
      "a restored address shows its entity, not the whole graph",
    );
    await explorer.items("Memories").first().click();
    await eventually(() => explorer.drawn(".lit"), ["Yarrow Labs", "Zora Quist", "works for"]);
    await eventually(() => explorer.isFramed(".lit"), true);

    await explorer.press("Connect", page.getByRole("group", { name: "Tool" }));
    for (const [field, name, key] of [
      ["From", "Person 30", "Tab"],
      ["To", "person 29", "Enter"],
    ]) {
      await page.getByRole("combobox", { name: field, exact: true }).fill(name);
      await page.keyboard.press(key);
    }
    await eventually(() => explorer.drawn("node.lit"), ["Person 14", "Person 29", "Person 30"]);
    await eventually(() => explorer.isFramed(".lit"), true);
    await page.getByRole("combobox", { name: "To", exact: true }).fill("Person 30");
    await page.getByText("Person 30 is the other of the two.").waitFor();
  },
);

scenario("no edge runs through another entity", {}, async (explorer, page) => {
  await page.getByLabel("Weak links").check();
  await eventually(async () => (await explorer.drawn("edge")).includes("mentioned with"), true);
  const crossings = await page.locator(".canvas").evaluate(({ _cyreg: { cy } }) =>
    cy
      .edges()
      .toArray()
      .flatMap((edge) => {
        const [a, c, b] = [edge.source().position(), edge.controlPoints()[0], edge.target().position()];
        const on = (t, axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * c[axis] + t * t * b[axis];
        const isHit = (node) =>
          Array.from({ length: 50 }).some(
            (_, at) =>
              Math.hypot(on(at / 50, "x") - node.position("x"), on(at / 50, "y") - node.position("y")) <
              node.width() / 2,
          );
        return cy
          .nodes()
          .difference(edge.connectedNodes())
          .filter(isHit)
          .map((node) => node.data("label"));
      }),
  );
  assert.deepEqual(crossings, []);
});

scenario(
  "an address with an unknown entity recovers",
  { place: { entity: "e_0000000000000000" } },
  async (explorer, page) => {
    await eventually(async () => (await explorer.drawn()).includes("Trondheim"), true);
    await eventually(() => page.url().includes("entity"), false);
    await page.getByLabel("As of").fill("2025-03-01");
    await eventually(async () => (await explorer.drawn()).includes("Trondheim"), false);
    explorer.expectStatus(404);
  },
);

scenario(
  "an entity is corrected in every way, and each is undone",
  { place: { namespace: "correcting" } },
  async (explorer, page) => {
    const before = within("correcting", "get-knowledge-graph");
    await explorer.select("Ana Lima");
    for (const [button, verb, fields, expected] of [
      [
        "Add a fact…",
        "Add",
        { Relation: "reports to", Object: "Bo Lund", Source: "HR" },
        /reports to Bo Lund.*HR/s,
      ],
      ["Rename…", "Rename", { "New name": "Ana Costa" }, /Ana Costa\s+Also called Ana Lima/],
      ["Retype…", "Retype", { "New type": "client" }, /client/],
      ["Alias…", "Add", { Alias: "Nina" }, /Also called Ana Lima, Nina/],
    ]) {
      await explorer.press(button);
      await explorer.confirm(verb, fields);
      await shows(explorer.panel, expected);
    }
    await explorer.press("Split…");
    await explorer.dialog.getByLabel(/Porto/).check();
    await explorer.confirm("Split", { "other entity's name": "Ana of Porto" });
    await shows(explorer.items("Current"), /^Ana of Porto lives in Porto/);

    await explorer.press("Review");
    for (let left = 5; left > 0; left--) {
      await eventually(() => explorer.items("Corrections").count(), left);
      await explorer.press("Undo…", explorer.items("Corrections").first());
      await explorer.confirm("Undo");
    }
    await page.getByText("None have been made.").waitFor();
    assert.deepEqual(within("correcting", "get-knowledge-graph"), before);
    explorer.expectStatus(404);
  },
);

scenario(
  "the queue is worked through by keyboard",
  { place: { namespace: "reviewing", view: "review" } },
  async (_, page) => {
    const queue = page.getByRole("region", { name: "Queue" });
    async function answer(key, next) {
      await queue.locator(".loaded[aria-busy=false]").waitFor();
      await page.keyboard.press(key);
      await shows(queue, next);
    }
    const [pair, doubt, done] = [
      /Are these the same.*Lund.*Lund/s,
      /Is this true.*Ingrid Solheim.*Tidewater/s,
      /Nothing is left/,
    ];
    const isStated = () =>
      within("reviewing", "facts")
        .facts.filter(({ object }) => object === "Tidewater")
        .map((it) => it.asserted);
    await shows(queue, pair);
    await answer("y", doubt);
    assert.equal(within("reviewing", "get-knowledge-graph", "--entity-name", "Lund").total_nodes, 1);
    await answer("u", pair);
    await answer("n", doubt);
    assert.equal(within("reviewing", "get-knowledge-graph", "--entity-name", "Lund").total_nodes, 2);
    await answer("y", done);
    assert.deepEqual(isStated(), [true]);
    await answer("u", doubt);
    await answer("n", done);
    assert.deepEqual(isStated(), []);
    await answer("u", doubt);
    await answer("s", /0 left, 1 skipped/);
  },
);

scenario(
  "the overview tells of growth, entities, commitments and the week",
  { place: { namespace: "week", view: "overview" } },
  async (explorer, page) => {
    store.import("week", [
      ...story,
      { content: "- [ ] Send the deck by 2020-03-14\n\nRavi Menon lives in Accra." },
    ]);
    const panel = (name) => page.getByRole("region", { name });
    await panel("Growth")
      .getByRole("img", { name: new RegExp(`^${story.length + 1} memories from 2025`) })
      .waitFor();
    await shows(panel("Main entities"), /Ingrid Solheim\s+\d links/);
    await shows(panel("Clusters"), /Lantern/);
    await shows(explorer.items("Commitments"), /Send the deck.*was due 2020-03-14/is);
    await shows(panel("The last seven days"), /^(?!.*Trondheim).*began\s+Ravi Menon lives in Accra/s);
    await explorer.press("Lantern", panel("Clusters"));
    await shows(explorer.items("Current"), /depends on Buoy/);
  },
);

scenario(
  "a query runs only when asked, and a mistake is named at its place",
  { place: { view: "sparql" } },
  async (explorer, page) => {
    let runs = 0;
    page.on("request", (request) => {
      runs += Number(request.postData()?.includes("?counted") ?? false);
    });
    await explorer.query("SELECT ?counted (COUNT(*) AS ?n) {\n ?counted ?p ?o }");
    await shows(explorer.answer.getByRole("alert"), /line 1, column 8.*GROUP BY \?counted/);
    await explorer.press("Explore");
    await Promise.all([page.waitForResponse(/api\/graph/), explorer.press("Refresh")]);
    assert.equal(runs, 1);
    explorer.expectStatus(400);
  },
);

scenario(
  "a phone shows several results, with targets for fingers",
  { viewport: { width: 375, height: 740 }, hasTouch: true },
  async (explorer, page) => {
    await explorer.search("Lantern");
    const third = explorer.items("Results").nth(2);
    await third.evaluate((card) => card.parentElement.scrollIntoView());
    const { y, height } = await third.boundingBox();
    assert.ok(y + height < 740);
    await third.click();
    await explorer.select("Lantern");
    for (const view of ["Explore", "Overview", "Review", "SPARQL"]) {
      await explorer.press(view);
      await eventually(() => page.locator("[aria-busy=true]").count(), 0);
      const small = await page
        .locator("button:visible, select:visible")
        .evaluateAll((all) =>
          all
            .filter((it) => Math.min(it.offsetWidth, it.offsetHeight) < 40)
            .map((it) => it.textContent || it.ariaLabel),
        );
      assert.deepEqual(small, [], view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, view);
    }
  },
);
