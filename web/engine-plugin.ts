// Builds the engine into pkg/, and puts the files that are served as they are into public/.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Plugin } from "vite";

const TARGET = "wasm32-unknown-unknown";
const SERVED = [
  "z3-solver/build/z3-built.js",
  "z3-solver/build/z3-built.wasm",
  "coi-serviceworker/coi-serviceworker.js",
];

function run(folder: string, program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function buildEngine(web: string): void {
  run(web, "rustup", "target", "add", TARGET);
  run(web, "cargo", "build", "--locked", "--package", "zug-engine", "--profile", "web", "--target", TARGET);
  const { target_directory } = JSON.parse(run(web, "cargo", "metadata", "--no-deps", "--format-version", "1"));
  const wasm = join(target_directory, TARGET, "web", "zug_engine.wasm");
  const bindgen = ["--package", "zug-bindgen", "--example", "bindgen", "--profile", "tool"];
  run(web, "cargo", "run", "--locked", ...bindgen, "--", wasm, "pkg");
}

function copyServed(web: string): void {
  mkdirSync(join(web, "public"), { recursive: true });
  for (const file of SERVED) {
    copyFileSync(join(web, "node_modules", file), join(web, "public", basename(file)));
  }
}

export function engine(): Plugin {
  return {
    name: "zug-engine",
    config(_, { isPreview }) {
      if (!isPreview) {
        buildEngine(import.meta.dirname);
        copyServed(import.meta.dirname);
      }
    },
  };
}
