import { defineConfig } from "@playwright/test";
import { onPath } from "./tests/programs.ts";

const BASE = "/some/path/";
const PORT = 4173;
const executablePath = process.env.CHROMIUM ?? onPath("chromium");

export default defineConfig({
  projects: ["tests", "bench"].map((name) => ({ name, testDir: name })),
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { baseURL: `http://localhost:${PORT}${BASE}`, launchOptions: { executablePath } },
  webServer: { command: `vite preview --base ${BASE} --port ${PORT} --strictPort`, port: PORT },
});
