import { test as base, expect, type Locator, type Page } from "@playwright/test";
import lz from "lz-string";
import { readdirSync, readFileSync } from "node:fs";

export { expect };

export const STONES = "state n: 0..\n\nmove take(k in [1, 3, 4]):\n    n -= k\n";
export const GALLERY = readdirSync("../games").flatMap((file) => /^(.*)\.zug$/.exec(file)?.[1] ?? []);

export function rulesOf(name: string): string {
  return readFileSync(`../games/${name}.zug`, "utf8");
}

export function link(work: object): string {
  return `./#v1.${lz.compressToEncodedURIComponent(JSON.stringify(work))}`;
}

export const heading = (page: Page): Locator => page.getByRole("heading", { level: 2 }).last();
export const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
export const field = (page: Page, name: string): Locator => page.getByLabel(name, { exact: true });
export const editor = (page: Page): Locator => page.getByRole("textbox", { name: "Rules" });
export const pane = (page: Page): Locator => page.getByRole("tabpanel");

export async function writeRules(page: Page, rules: string): Promise<void> {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(rules);
}

export async function showView(page: Page, name: string): Promise<void> {
  await page.getByRole("tab", { name }).click();
}

export async function chooseExample(page: Page, name: string): Promise<void> {
  await field(page, "Game").selectOption(`example:${name}`);
}

export async function openExample(page: Page, name: string, view = "Answer"): Promise<void> {
  await page.goto("./");
  await chooseExample(page, name);
  await showView(page, view);
}

export async function saved(page: Page, name: string): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path());
}

/** Every test fails on an uncaught error, and on a request to another host. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.context().on("request", (request) => {
      if (request.url().startsWith("http") && !request.url().startsWith(baseURL!)) {
        faults.push(request.url());
      }
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});
