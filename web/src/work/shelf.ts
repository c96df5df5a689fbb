// The games in this browser. Each has a key of its own, so that tabs do not write over each other's games.
import { EXAMPLES } from "./gallery.ts";
import { type Work, workOf } from "./work.ts";

const PREFIX = "zug.v1.work.";
const OPEN = "zug.v1.open";
const EXAMPLE = "example:";

export interface Shelved {
  id: string;
  work: Work;
}

export function exampleId(name: string): string {
  return EXAMPLE + name;
}

export function isExample(id: string): boolean {
  return id.startsWith(EXAMPLE);
}

export function newId(): string {
  return `${Date.now()}-${Math.random().toString(36).slice(2)}`;
}

export function keyOf(id: string): string {
  return PREFIX + id;
}

function stored(id: string): Work | undefined {
  try {
    return workOf(JSON.parse(localStorage.getItem(keyOf(id)) ?? ""));
  } catch {
    return undefined;
  }
}

/** An example has the values that it was left with, and always the rules of today. */
export function load(id: string): Shelved | undefined {
  const example = EXAMPLES.find(({ name }) => exampleId(name) === id);
  const work = example ? { ...(stored(id) ?? example), rules: example.rules } : stored(id);
  return work && { id, work };
}

/** Throws if the browser has no room, or allows no storage. */
export function save({ id, work }: Shelved): void {
  localStorage.setItem(keyOf(id), JSON.stringify(work));
  localStorage.setItem(OPEN, id);
  sessionStorage.setItem(OPEN, id);
}

export function remove(id: string): void {
  localStorage.removeItem(keyOf(id));
}

/** What this tab had open, or else any tab. */
export function lastOpen(): Shelved | undefined {
  try {
    return load(sessionStorage.getItem(OPEN) ?? localStorage.getItem(OPEN) ?? "");
  } catch {
    return undefined;
  }
}

/** The user's own games, oldest first. */
export function ownGames(): Shelved[] {
  try {
    const ids = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
    return ids.toSorted().flatMap((id) => (isExample(id) ? [] : (load(id) ?? [])));
  } catch {
    return [];
  }
}
