import type { Page } from "@playwright/test";
import { button, editor, expect, field, heading, test } from "./page.ts";

const feedback = (page: Page) => page.locator(".feedback");

/** Plays each stick in turn, as a heap and how many to leave. */
async function play(page: Page, choose: (heaps: number[]) => [heap: number, left: number]): Promise<void> {
  await expect(heading(page)).toHaveText("Your move");
  while ((await heading(page).textContent()) === "Your move") {
    const heaps = (await page.locator(".heap code").allTextContents()).map((text) => Number(text.split("=")[1]));
    const [heap, left] = choose(heaps);
    await button(page, `Stick ${left + 1} of heap ${heap + 1}`).click();
    await heading(page)
      .filter({ hasText: /Your move|win/ })
      .waitFor();
  }
}

test("the guided path, with a slip in each exercise that can have one", async ({ page }) => {
  const next = async () => {
    await button(page, "Next step").click();
  };
  await page.goto("./");
  await button(page, "Learn").click();
  const circle = (n: number) => page.getByLabel(`n=${n}:`);
  for (const n of [0, 0, 1, 2, 3, 4, 5, 6, 6]) {
    await circle(n).click();
  }
  await expect(feedback(page)).toContainText("Every move from n=3 lets your opponent win");
  await circle(3).click();
  await next();

  await page.getByLabel("The period is").fill("5");
  await expect(feedback(page)).toContainText("Compare 0 and 5");
  await page.getByLabel("The period is").fill("7");
  await next();

  await play(page, ([n]) => [0, n! - (n! % 3)]);
  await next();
  await play(page, ([n]) => [0, n! - 1]);
  await expect(heading(page)).toContainText("zug wins");
  await next();

  for (const [n, value] of [0, 1, 0, 1, 0, 3, 2, 0].entries()) {
    await field(page, `Grundy value of ${n}`).fill(String(value));
  }
  await expect(feedback(page)).toContainText("The moves from 4 reach the values {1, 1, 0}");
  await field(page, "Grundy value of 4").fill("2");
  await next();

  await page.getByLabel("The second heap has").fill("5");
  await expect(feedback(page)).toContainText("Not yet. The sum has the Grundy value 1");
  await page.getByLabel("The second heap has").fill("6");
  await next();

  await expect(page.locator("tfoot td")).toHaveText(["1", "0", "0", "1"]);
  await play(page, (heaps) => {
    const total = heaps.reduce((all, size) => all ^ size);
    const heap = heaps.findLastIndex((size) => (size ^ total) < size);
    return [heap, heaps[heap]! ^ total];
  });
  await next();

  await page.getByLabel("Try n").fill("8");
  await expect(feedback(page)).toContainText("Not yet");
  await page.getByLabel("Try n").fill("9");
  await expect(page.locator(".done")).toHaveCount(8);
  await page.reload();
  await expect(page.locator(".done")).toHaveCount(8);
  await button(page, "Open this game in the playground").click();
  await expect(editor(page)).toContainText("[1, 3, 4]");
  await page.getByRole("button", { name: /find where/ }).click();
  await expect(page.getByLabel("Verdict")).toContainText(/Input\s+9\s/);
});
