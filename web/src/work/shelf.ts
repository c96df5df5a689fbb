// The games in this browser. Each has a key of its own, so that tabs do not write over each other's games.
import { EXAMPLES } from "./gallery.ts";
import { shrinkKept } from "./kept.ts";
import * as storage from "./storage.ts";
import { type Work, workOf } from "./work.ts";

const PREFIX = "zug.v1.work.";
const DELETED = "zug.v1.deleted.";
const OPEN = "zug.v1.open";
const EXAMPLE = "example:";
const MOST_DELETED = 10;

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

function stored(key: string): Work | undefined {
  try {
    return workOf(JSON.parse(storage.read(key) ?? ""));
  } catch {
    return undefined;
  }
}

/** An example has the values that it was left with, and always the rules of today. */
export function load(id: string): Shelved | undefined {
  const example = EXAMPLES.find(({ name }) => exampleId(name) === id);
  const work = example ? { ...(stored(keyOf(id)) ?? example), rules: example.rules } : stored(keyOf(id));
  return work && { id, work };
}

/** Whether the browser has taken it. */
export function save({ id, work }: Shelved): boolean {
  const write = () => storage.write(keyOf(id), JSON.stringify(work));
  if (write()) {
    return true;
  }
  shrinkKept(0);
  return write();
}

export function markOpen(id: string): void {
  storage.write(OPEN, id);
  storage.write(OPEN, id, "sessionStorage");
}

/** What this tab had open, or else any tab. */
export function lastOpen(): Shelved | undefined {
  return load(storage.read(OPEN, "sessionStorage") ?? storage.read(OPEN) ?? "");
}

/** The user's own games, oldest first. */
export function ownGames(): Shelved[] {
  return storage.keysAfter(PREFIX).flatMap((id) => (isExample(id) ? [] : (load(id) ?? [])));
}

/** `wanted`, with a number after it if a game other than `id` has that name. */
export function freeName(wanted: string, id: string): string {
  const taken = new Set(ownGames().flatMap((own) => (own.id === id ? [] : own.work.name)));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) {
    name = `${wanted}-${number}`;
  }
  return name;
}

/** The games last deleted, oldest first. Their ids are those of the bin. */
export function deletedGames(): Shelved[] {
  return storage.keysAfter(DELETED).flatMap((id) => {
    const work = stored(DELETED + id);
    return work ? { id, work } : [];
  });
}

/** Moves a game to the bin, and returns it as it is there. */
export function remove({ id, work }: Shelved): Shelved {
  const binned = { id: newId(), work };
  storage.erase(keyOf(id));
  storage.write(DELETED + binned.id, JSON.stringify(work));
  deletedGames().slice(0, -MOST_DELETED).forEach(takeFromBin);
  return binned;
}

export function takeFromBin({ id }: Shelved): void {
  storage.erase(DELETED + id);
}
