import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const BASE = "/some/path/";
const PORT = 4173;

function chromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
}

export default defineConfig({
  projects: ["tests", "bench"].map((name) => ({ name, testDir: name })),
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { baseURL: `http://localhost:${PORT}${BASE}`, launchOptions: { executablePath: chromium() } },
  webServer: { command: `vite preview --base ${BASE} --port ${PORT} --strictPort`, port: PORT },
});
