// What the engine remembers of laws, proved or refuted. Every question of every tab gets all of it.
import * as storage from "../work/storage.ts";

const PREFIX = "zug.v1.laws.";

const texts = new Map<string, string>();
const listeners = new Set<() => void>();

/** Two questions may each add lines to the same text, so none is ever dropped. */
function merge(key: string, text: string): string {
  const lines = `${text}\n${texts.get(key) ?? ""}`.split("\n").filter(Boolean);
  texts.set(key, [...new Set(lines)].map((line) => `${line}\n`).join(""));
  listeners.forEach((listener) => listener());
  return texts.get(key)!;
}

for (const key of storage.keysAfter(PREFIX)) {
  merge(key, storage.read(PREFIX + key) ?? "");
}
addEventListener("storage", ({ key, newValue }) => {
  if (key?.startsWith(PREFIX) && newValue) {
    merge(key.slice(PREFIX.length), newValue);
  }
});

export function verdicts(): Map<string, string> {
  return texts;
}

/** Changes whenever they do, since they only grow. */
export function edition(): number {
  return [...texts.values()].reduce((sum, text) => sum + text.length, 0);
}

export function remember(key: string, text: string): void {
  storage.write(PREFIX + key, merge(key, text));
}

/** Returns how to stop. */
export function watchVerdicts(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
