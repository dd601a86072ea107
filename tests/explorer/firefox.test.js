// Each browser has a date field of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { story } from "./fixtures.js";
import { eventually, program } from "./page.js";
import { Store } from "./store.js";

test("a date is typed in Firefox, and a refresh does not wipe half of one", async (context) => {
  const store = new Store();
  context.after(() => store.remove());
  store.import("default", story);
  await store.serve();
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: program("firefox-esr", "firefox"),
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(store.url);
  const text = () => page.evaluate(() => document.body.textContent);
  const asOf = () => page.evaluate(() => new URLSearchParams(location.hash.slice(1)).get("as_of"));
  await eventually(text, /Trondheim/);

  await page.focus("input[type=date]");
  await page.keyboard.type("030320");
  store.run("add", "The tide is out.");
  await eventually(text, /The tide is out/);
  assert.equal(await asOf(), null);
  await page.keyboard.type("25");
  await eventually(asOf, "2025-03-03");
  await eventually(text, /^(?!.*Trondheim).*Bergen/s);
  await page.click(".as-of button");
  await eventually(text, /Trondheim/);
  assert.equal(await page.$eval("input[type=date]", (field) => field.value), "");
});
