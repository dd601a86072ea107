import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE_MS = 30_000;

export function program(...names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  return paths.find(existsSync) ?? assert.fail(`${names[0]} must be on PATH.`);
}

export function launchBrowser() {
  const executablePath = program("chromium", "chromium-browser", "google-chrome");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  return chromium.launch({ executablePath, args });
}

/** Retries `read` until it gives `expected`, which may be a pattern. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const actual = await read();
    try {
      return expected instanceof RegExp ? assert.match(actual, expected) : assert.deepEqual(actual, expected);
    } catch (mismatch) {
      if (Date.now() > deadline) throw mismatch;
    }
    await sleep(40);
  }
}

export const shows = (locator, pattern) =>
  eventually(async () => (await locator.allInnerTexts()).join("\n"), pattern);

/** The explorer in one tab, with the ways that a user acts on it. */
export class Explorer {
  /** Script errors, console errors, and requests to other origins. */
  problems = [];

  static async open(browser, url, options) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    const explorer = new Explorer(page, new URL(url).origin);
    await page.goto(url);
    return explorer;
  }

  constructor(page, origin) {
    this.page = page;
    this.panel = page.getByRole("complementary", { name: "Entity" });
    this.dialog = page.getByRole("dialog");
    this.answer = page.getByRole("region", { name: "Answer" });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.problems.push(message.text()));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) this.problems.push(`Requested ${request.url()}`);
    });
  }

  /** Accepts what the browser logs for an error status that the test asked for. */
  expectStatus(status) {
    this.problems = this.problems.filter((problem) => !problem.includes(`status of ${status}`));
  }

  press(name, within = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  items(list) {
    return this.page.getByRole("list", { name: list, exact: true }).locator("> li");
  }

  async pick(field, name) {
    await this.page.getByRole("combobox", { name: field, exact: true }).fill(name);
    await this.page
      .getByRole("option")
      .filter({ has: this.page.getByText(name, { exact: true }) })
      .click();
  }

  async search(question) {
    await this.page.getByLabel("Search memories").fill(question);
    await this.page.keyboard.press("Enter");
  }

  async query(sparql) {
    await this.page.getByLabel("SPARQL query").fill(sparql);
    await this.page.keyboard.press("Control+Enter");
  }

  /** The sorted labels of what is on the canvas, by a Cytoscape selector. */
  drawn(selector = "node") {
    return this.page.locator(".canvas").evaluate(
      (canvas, selector) =>
        canvas._cyreg.cy
          .$(selector)
          .map((element) => element.data("label"))
          .sort(),
      selector,
    );
  }

  /** Whether all of these are drawn, and within the canvas. */
  isFramed(selector) {
    return this.page.locator(".canvas").evaluate((canvas, selector) => {
      const [wanted, view] = [canvas._cyreg.cy.$(selector), canvas._cyreg.cy.extent()];
      const box = wanted.boundingBox();
      return (
        wanted.nonempty() && box.x1 >= view.x1 && box.x2 <= view.x2 && box.y1 >= view.y1 && box.y2 <= view.y2
      );
    }, selector);
  }

  /** Fills in the fields of the open dialog, by their labels, and confirms it. */
  async confirm(verb, fields = {}) {
    for (const [label, text] of Object.entries(fields)) await this.dialog.getByLabel(label).fill(text);
    await this.press(verb, this.dialog);
    await this.dialog.waitFor({ state: "detached" });
  }

  async clickNode(name, action = "click") {
    await eventually(async () => (await this.drawn()).includes(name), true);
    await this.page.locator(".graph[aria-busy=false]").waitFor();
    const canvas = this.page.locator(".canvas");
    const position = await canvas.evaluate(
      (canvas, name) =>
        canvas._cyreg.cy
          .nodes()
          .filter((node) => node.data("label") === name)
          .renderedPosition(),
      name,
    );
    await canvas[action]({ position });
  }

  /** Opens an entity's panel from the list of what is drawn. */
  async select(name) {
    const summary = this.page.locator("summary");
    await summary.click();
    await this.press(name, this.items("Drawn entities"));
    await summary.click();
    await this.panel.getByRole("heading", { name, exact: true }).waitFor();
  }
}
