import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Explorer, launchBrowser } from "./page.js";

/** Serves a store once `fill` has run, and returns the function that defines tests on it. */
export function scenariosOn(store, fill) {
  let browser;
  before(async () => {
    fill();
    await store.serve();
    browser = await launchBrowser();
  });
  after(async () => {
    await browser?.close();
    store.remove();
  });

  /** A test in a fresh tab, which must also log no error and ask nothing of another origin. */
  return function scenario(name, { place = {}, ...options }, body) {
    test(name, async () => {
      const explorer = await Explorer.open(browser, `${store.url}#${new URLSearchParams(place)}`, options);
      try {
        await body(explorer, explorer.page);
        assert.deepEqual(explorer.problems, []);
      } finally {
        await explorer.page.close();
      }
    });
  };
}
