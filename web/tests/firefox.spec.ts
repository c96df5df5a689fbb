// Playwright drives only its own build of Firefox, and Puppeteer the one that people have.
import { test } from "@playwright/test";
import { launch } from "puppeteer-core";
import { link, STONES } from "./page.ts";
import { onPath } from "./programs.ts";

test("in Firefox: the first answer, a move and a link", async ({ baseURL }) => {
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
  const browser = await launch({ browser: "firefox", executablePath });
  try {
    const page = await browser.newPage();
    await page.goto(baseURL!);
    await page.waitForSelector("h2::-p-text(First wins in 5 plies.)");
    await page.locator("#tab-play").click();
    await page.locator("[aria-label='Stick 9 of heap 1']").click();
    await page.waitForSelector(".line li:first-child ::-p-text(→ n=8)");
    await page.waitForSelector(".line li:nth-child(2) ::-p-text(zug)");

    const other = await browser.newPage();
    await other.goto(new URL(link({ rules: STONES, values: [["n", "7"]] }), baseURL).href);
    await other.waitForSelector("h2::-p-text(Second wins in 4 plies.)");
  } finally {
    await browser.close();
  }
});
