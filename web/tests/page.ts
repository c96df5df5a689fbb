import { test as base, expect } from "@playwright/test";
import lz from "lz-string";

export { expect };

export const STONES = "state n: 0..\n\nmove take(k in [1, 3, 4]):\n    n -= k\n";

export function link(work) {
  return `./#v1.${lz.compressToEncodedURIComponent(JSON.stringify(work))}`;
}

export async function writeRules(page, rules) {
  await page.getByRole("textbox", { name: "Rules" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(rules);
}

export async function showView(page, name) {
  await page.getByRole("tab", { name }).click();
}

export async function openExample(page, name, view = "Answer") {
  await page.goto("./");
  await page.getByLabel("Game", { exact: true }).selectOption(`example:${name}`);
  await showView(page, view);
}

/** Every test fails on an uncaught error, and on a request to another host. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.context().on("request", (request) => {
      if (request.url().startsWith("http") && !request.url().startsWith(baseURL)) {
        faults.push(request.url());
      }
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});
