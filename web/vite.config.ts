import { defineConfig } from "vite";
import { engine } from "./engine-plugin.ts";

export default defineConfig({
  base: "./",
  plugins: [engine()],
  worker: { format: "es" },
  build: { chunkSizeWarningLimit: 1000 },
  server: {
    fs: { allow: [".", "../games"] },
    // Z3 has threads, which need cross-origin isolation.
    headers: { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" },
  },
  // As a static host, which sends neither header.
  preview: { headers: {} },
});
