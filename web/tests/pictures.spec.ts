// Boards that look like their games, and pictures that fit.
import type { Locator, Page } from "@playwright/test";
import { button, chooseExample, editor, expect, heading, link, openExample, pane, rulesOf } from "./page.ts";
import { saved, showView, test } from "./page.ts";

async function middle(spot: Locator): Promise<{ x: number; y: number }> {
  const { x, y, width, height } = (await spot.boundingBox())!;
  return { x: x + width / 2, y: y + height / 2 };
}

const cell = (page: Page, row: number, column: number) => page.getByLabel(`Row ${row}, column ${column}:`);

test("a Hex board is slanted and has its sides, under any name and without `show`", async ({ page }) => {
  const rules = rulesOf("hex").replace(/^show:.*/ms, "");
  await page.goto(link({ rules, values: Object.entries({ rows: "3", cols: "3" }), view: "play" }));
  const [first, second, below] = await Promise.all([cell(page, 1, 1), cell(page, 1, 2), cell(page, 2, 1)].map(middle));
  expect(below!.x).toBeCloseTo((first!.x + second!.x) / 2, 0);
  const sides = await page
    .locator(".edge-of-board")
    .evaluateAll((lines) =>
      lines.map((line) => [line.getAttribute("stroke"), line.getAttribute("y1") === line.getAttribute("y2")]),
    );
  expect(sides.map(String)).toEqual(["#20242a,true", "#20242a,true", "#ffffff,false", "#ffffff,false"]);
});

test("a ring is round with its lines, and Dots and Boxes has lines, boxes and a score", async ({ page }) => {
  await openExample(page, "mu-torere", "Play");
  await expect(page.locator(".board .link")).toHaveCount(16);
  const centre = await middle(cell(page, 4, 2));
  const stones = await Promise.all((await page.locator(".stone").all()).map(middle));
  const radii = stones.map(({ x, y }) => Math.hypot(x - centre.x, y - centre.y));
  expect([radii.length, Math.max(...radii) / Math.min(...radii) < 1.1]).toEqual([8, true]);

  await chooseExample(page, "dots-and-boxes");
  await page.getByLabel("drawn", { exact: true }).fill("1,0,1,0,0,0,1,0,0,0,0,0");
  await showView(page, "Play");
  await expect(page.locator(".board .open")).toHaveCount(9);
  await page.getByLabel("Row 2, column 3: empty").click();
  await expect(page.locator(".score")).toHaveText("Score: you 1, zug 0");
  await expect(page.locator(".board .block")).toHaveCount(1);
  await expect(heading(page)).toHaveText("Your move");
});

test("a graph fits its frame with its loops, zooms, and is saved as it is shown", async ({ page }) => {
  const rules = "state n: 0..\nmove take(k in 1..9):\n    n -= k\nmove wait if n % 4 == 1:\n    pass";
  await page.goto(link({ rules, values: [["n", "13"]], view: "graph" }));
  const graph = page.locator(".graph");
  await expect(graph.locator(".edge", { hasText: "wait" })).toHaveCount(4);
  const overflow = () =>
    graph.evaluate((frame) => frame.scrollHeight - frame.clientHeight + frame.scrollWidth - frame.clientWidth);
  const outside = await graph.locator("svg").evaluate((svg: SVGSVGElement) => {
    const [all, frame] = [svg.getBBox(), svg.viewBox.baseVal];
    return [frame.x - all.x, frame.y - all.y, all.width - frame.width, all.height - frame.height].filter(
      (by) => by > 0,
    );
  });
  expect([outside, await overflow()]).toEqual([[], 0]);
  await button(page, "Zoom in").click();
  expect(await overflow()).toBeGreaterThan(0);
  await button(page, "Next").click();
  expect(String(await saved(page, "Save SVG")).match(/>\?</g)).toHaveLength(13);
});

test("the replay of a large game is of its endgame, where each step has a reason", async ({ page }) => {
  await openExample(page, "tic-tac-toe", "Graph");
  await expect(pane(page)).toContainText("This is the endgame");
  const steps = Number(await page.getByLabel("Step").getAttribute("max"));
  await expect(page.locator(".node")).toHaveCount(steps);
  await expect(page.locator(".node [stroke-dasharray]")).toHaveCount(0);
  await button(page, "Show the start").click();
  await expect(page.locator(".node").first()).toContainText(".........X to move");
});

test("a saved table is what the screen shows", async ({ page }) => {
  await openExample(page, "wythoff", "Table");
  const png = (await saved(page, "Save PNG")).toString("base64");
  const differing = await page.getByRole("application").evaluate(async (shown: HTMLCanvasElement, bytes) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${bytes}` });
    await image.decode();
    const { width, height } = shown;
    const copy = new OffscreenCanvas(width, height).getContext("2d")!;
    copy.drawImage(image, 0, 0, width, height);
    const [own, other] = [shown.getContext("2d")!, copy].map(
      (context) => context.getImageData(0, 0, width, height).data,
    );
    // Only a losing cell is that red, and has so little blue.
    const losses = [...Array(width * height).keys()].filter((at) => own![4 * at]! > 150 && own![4 * at + 2]! < 20);
    return losses.filter((at) => other![4 * at + 2]! > 150).length / losses.length;
  }, png);
  expect(differing).toBeLessThan(0.1);
  expect(String(await saved(page, "Save SVG")).match(/>L</g)).toHaveLength(17);
});

test("the winning move is listed first, and Find and Replace is readable in the dark", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await openExample(page, "chomp");
  await expect(page.getByRole("row").first()).toContainText("win");
  await editor(page).press("ControlOrMeta+f");
  for (const control of [page.getByPlaceholder("Replace"), button(page, "replace all")]) {
    await expect(control).toHaveCSS("color", "rgb(227, 232, 237)");
    await expect(control).toHaveCSS("background", /^rgb\(27, 33, 40\) none/);
  }
});
