import { readFileSync } from "node:fs";
import { expect, link, openExample, showView, STONES, test } from "./page.ts";

const heading = (page) => page.getByRole("heading", { level: 2 });
const button = (page, name) => page.getByRole("button", { name, exact: true });

test("the answer has each move, the line and a partizan value", async ({ page }) => {
  await openExample(page, "domineering");
  await expect(page.getByRole("tabpanel")).toContainText("Canonical form-3/2");
  await expect(page.getByRole("row")).toHaveCount(8);
  await expect(page.locator(".line li").first()).toContainText("Vertical");
});

test("a cell of the table tells its value, and is solved by the keyboard or a click", async ({ page }) => {
  await openExample(page, "wythoff", "Table");
  const table = page.getByRole("application");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown"]) {
    await table.press(key);
  }
  await expect(page.locator("output")).toHaveText("x=1 y=2: lose");
  await table.press("Enter");
  await expect(heading(page)).toHaveText("Second wins in 2 plies.");

  await showView(page, "Table");
  await page.getByLabel("Range of x").fill("0..1999");
  await page.getByLabel("Range of y").fill("0..1999");
  await table.hover({ position: { x: 300, y: 200 } });
  const [, x, y] = /x=(\d{3,}) y=(\d{3,})/.exec(await page.locator("output").textContent());
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save PNG").click()]);
  expect(
    readFileSync(await saved.path())
      .subarray(1, 4)
      .toString(),
  ).toBe("PNG");
  await table.click({ position: { x: 300, y: 200 } });
  await expect(page.locator(".verdict")).toContainText(`x=${x} y=${y}`);
});

test("a game without ranges lists what play can reach", async ({ page }) => {
  await openExample(page, "tic-tac-toe", "Table");
  await expect(page.getByRole("tabpanel")).toContainText("wins 2,836, loses 1,574 and draws 1,068");
});

test("the graph is replayed from the end, with reasons", async ({ page }) => {
  await openExample(page, "ball", "Graph");
  const reasons = [];
  for (let step = 1; step <= 5; step++) {
    await button(page, "Next").click();
    await expect(page.locator(".node.unknown")).toHaveCount(10 - step);
    reasons.push(await page.locator(".reason").textContent());
  }
  expect(reasons[0]).toMatch(/game is over.*n=0 is losing/);
  expect(reasons[1]).toMatch(/take\(k=1\) leaves the opponent a losing.*n=1 is winning/);
  expect(reasons[4]).toMatch(/Every move.*n=4 is losing/);
});

test("sticks are taken, with a hint and undo", async ({ page }) => {
  await openExample(page, "nim", "Play");
  await button(page, "Leave 0 in heap 3").click();
  await expect(page.locator(".line li")).toHaveCount(2);
  await expect(page.locator(".heap code")).toHaveText(["n=3", "n=3", "n=0"]);
  await button(page, "Undo").click();
  await expect(page.locator(".heap code")).toHaveText(["n=3", "n=4", "n=5"]);
  while (!(await heading(page).textContent()).includes("win")) {
    await button(page, "Hint").click();
    await page.getByRole("status").getByRole("button", { name: /take/ }).click();
    await expect(heading(page)).toHaveText(/Your move|win/);
  }
  await expect(heading(page)).toContainText("You win");
});

for (const [game, cells, move] of [
  ["tic-tac-toe", ["Row 2, column 2"], "mark(cell=4)"],
  ["connect-four", ["Row 1, column 3"], "drop(col=2)"],
  ["domineering", ["Row 2, column 2", "Row 3, column 2"], "down(r=1, c=1)"],
  ["hexapawn", ["Row 2, column 1"], "push(cell=0, side=0)"],
]) {
  test(`a click on the board of ${game} is a move`, async ({ page }) => {
    await openExample(page, game, "Play");
    for (const name of cells) {
      await page.getByRole("button", { name }).click();
    }
    await expect(page.locator(".line li")).toHaveCount(2);
    await expect(page.locator(".line li").first()).toContainText(move);
  });
}

test("from Eat the Chip's bare rules to a proved law and its C++", async ({ page }) => {
  test.setTimeout(700_000);
  const rules = readFileSync("../games/eat-the-chip.zug", "utf8").replace(/^law .*?(?=^input)/ms, "");
  expect(rules).not.toContain("law");
  await page.goto(link({ rules, view: "formula" }));
  const laws = page.getByRole("region", { name: "Laws" });
  await expect(laws.locator(".certainty")).toHaveText("tested", { timeout: 300_000 });
  await button(page, "Prove it").click();
  await expect(laws.locator(".certainty")).toHaveText("proved", { timeout: 300_000 });
  const program = page.getByRole("region", { name: "Program" });
  await expect(program.locator("pre")).toContainText("int main()");
  await expect(program.locator(".certainty")).toHaveText("proved");
});

test("a false law is refuted, and a period is certified", async ({ page }) => {
  const law = "law outcome:\n    return WIN if n % 7 not in [0, 2] or n == 7000000 else LOSE\n";
  await page.goto(link({ rules: STONES + law, view: "formula" }));
  await expect(page.getByRole("region", { name: "Period" })).toContainText("7");
  await button(page, "Prove it").click();
  await expect(page.getByRole("region", { name: "Laws" })).toContainText(/n=700000\d/);
});

test("the judge answers an input, and runs a solution from a link only when asked", async ({ page }) => {
  const solution = "console.info('ran');\nfunction solve(n) { return n % 7 ? 'First' : 'Second'; }";
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  await page.goto(link({ rules: STONES, view: "judge", input: "7\n8\n", solution }));
  await expect(page.getByLabel("Output")).toHaveText("Second\nFirst");
  expect(logged).not.toContain("ran");
  await page.getByRole("button", { name: /find where/ }).click();
  await expect(page.getByLabel("Verdict")).toContainText(/Wrong answer.*Input\s+2\s/s);
  expect(logged).toContain("ran");
});

for (const [kind, solution, verdict] of [
  [
    "program",
    "for (const n of require('fs').readFileSync(0, 'utf8').trim().split('\\n')) console.log('First')",
    /Input\s+0\s/,
  ],
  ["crash", "(n) => ['Second', 'First', 'Second'][n].trim()", /Input\s+3\s.*TypeError/s],
  ["hang", "const f = (n) => { while (n === 1); return n ? 'First' : 'Second'; };", /did not finish.*\n1$/s],
]) {
  test(`a solution's ${kind} gets its smallest input`, async ({ page }) => {
    await page.goto(link({ rules: STONES, view: "judge", solution }));
    await page.getByRole("button", { name: /find where/ }).click();
    await expect(page.locator(".failure")).toContainText(verdict);
  });
}

test("no view is wider than a phone", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await openExample(page, "eat-the-chip");
  for (const view of ["Answer", "Table", "Graph", "Play", "Formula", "Judge"]) {
    await showView(page, view);
    await expect(page.locator(".working")).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
  }
});
