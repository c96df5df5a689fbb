// Measures the page: `npm run bench`.
import { type Locator, test } from "@playwright/test";
import { gzipSync } from "node:zlib";

async function report(what: string, action: () => Promise<unknown>, result: Locator): Promise<void> {
  const start = performance.now();
  await action();
  await result.waitFor();
  console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(2)} s`);
}

test("the page's size and times", async ({ page }) => {
  const bodies = new Map<string, Promise<Buffer>>();
  page.context().on("request", (request) => {
    const url = request.url();
    if (url.startsWith("http")) {
      bodies.set(
        url,
        fetch(url).then(async (response) => Buffer.from(await response.arrayBuffer())),
      );
    }
  });
  const games = page.getByLabel("Game", { exact: true });
  await report("the first answer", () => page.goto("./"), page.getByText("First wins"));
  const sizes = (await Promise.all(bodies.values())).map((body) => gzipSync(body).length);
  console.log(`fetched, with gzip: ${(sizes.reduce((sum, size) => sum + size) / 1e6).toFixed(2)} MB`);

  await report("tic-tac-toe", () => games.selectOption("example:tic-tac-toe"), page.getByText("It is a draw"));

  await games.selectOption("example:wythoff");
  await page.getByRole("tab", { name: "Table" }).click();
  await page.getByLabel("Range of x").fill("0..1999");
  await page.getByRole("application").waitFor();
  const widen = async () => {
    await page.getByLabel("Range of y").fill("0..1999");
    await page.getByRole("application").waitFor({ state: "detached" });
  };
  await report("Wythoff's map of 2,000 by 2,000", widen, page.getByRole("application"));
});
