// What is pleasant to find again, but can be made anew: the state of views, and answers that took long. It gives way
// to the user's games when room is short.
import { JSONParse, JSONStringify } from "json-with-bigint";
import { useRedraw } from "../parts/useRedraw.ts";
import * as storage from "./storage.ts";

const PREFIX = "zug.v1.kept.";
const MOST_CHARACTERS = 1_000_000;

interface Entry {
  key: string;
  time: number;
  value: unknown;
}

/** This tab's own, which another tab does not change under it. */
const values = new Map<string, unknown>();

/** FNV-1a. An entry has its whole key, so a collision only loses one. */
function slotOf(key: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) {
    hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  }
  return PREFIX + (hash >>> 0).toString(36);
}

function entryIn(text: string | undefined): Entry | undefined {
  try {
    return JSONParse(text ?? "");
  } catch {
    return undefined;
  }
}

/** Drops the oldest entries, until the rest have at most so many characters. */
export function shrinkKept(room: number): void {
  const stored = storage.keysAfter(PREFIX).map((slot) => ({ slot, text: storage.read(PREFIX + slot) ?? "" }));
  if (stored.reduce((sum, { text }) => sum + text.length, 0) <= room) {
    return;
  }
  const dated = stored.map((own) => ({ ...own, time: entryIn(own.text)?.time ?? 0 }));
  for (const { slot, text } of dated.toSorted((a, b) => b.time - a.time)) {
    room -= text.length;
    if (room < 0) {
      storage.erase(PREFIX + slot);
    }
  }
}

export function forgetKept(): void {
  values.clear();
  shrinkKept(0);
}

export function recall<T>(key: string): T | undefined {
  if (values.has(key)) {
    return values.get(key) as T;
  }
  const entry = entryIn(storage.read(slotOf(key)));
  if (entry?.key !== key) {
    return undefined;
  }
  values.set(key, entry.value);
  return entry.value as T;
}

export function keep(key: string, value: unknown): void {
  const text = JSONStringify({ key, time: Date.now(), value } satisfies Entry);
  const isNew = !values.has(key);
  values.set(key, value);
  if (text.length > MOST_CHARACTERS / 4) {
    return;
  }
  if (isNew) {
    shrinkKept(MOST_CHARACTERS - text.length);
  }
  storage.write(slotOf(key), text);
}

/** State that outlives its view and the page. There is one for each `name` and each thing that it is `about`. */
export function useKept<T>(name: string, about: unknown, initial: T): [T, (value: T) => void] {
  const key = JSONStringify([name, about]);
  const redraw = useRedraw();
  const set = (value: T) => {
    keep(key, value);
    redraw();
  };
  return [recall<T>(key) ?? initial, set];
}
