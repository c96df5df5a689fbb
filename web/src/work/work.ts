// All that a user has written about one game. It is stored and put in links, as version 1 of both formats.
import { type Kind, KINDS } from "../engine/wire.ts";

export const VIEWS = ["answer", "table", "graph", "play", "formula", "judge"] as const;
export type View = (typeof VIEWS)[number];

/** What was typed for each variable. A list, since any word may be a variable's name. */
export type Typed = [name: string, text: string][];

export interface Work {
  name: string;
  rules: string;
  values: Typed;
  /** The player to move; empty for the first. */
  turn: string;
  view: View;
  /** The table's ranges, and its kind of value. */
  ranges: Typed;
  kind: Kind;
  /** The judge's input, and the solution to check. */
  input: string;
  solution: string;
}

export function typedFor(typed: Typed, name: string): string | undefined {
  return typed.find(([own]) => own === name)?.[1];
}

export function withTyped(typed: Typed, name: string, text: string): Typed {
  return [...typed.filter(([own]) => own !== name), [name, text]];
}

function textOr(value: unknown, otherwise = ""): string {
  return typeof value === "string" ? value : otherwise;
}

function typedOf(value: unknown): Typed {
  const isEntry = (entry: unknown) =>
    Array.isArray(entry) && typeof entry[0] === "string" && typeof entry[1] === "string";
  return Array.isArray(value) ? value.filter(isEntry) : [];
}

/** Takes what is well formed of `fields`, and gives the rest its default. */
export function workOf(fields: Partial<Record<keyof Work, unknown>>): Work {
  if (typeof fields.rules !== "string") {
    throw new TypeError("it has no rules");
  }
  return {
    name: textOr(fields.name, "game"),
    rules: fields.rules,
    values: typedOf(fields.values),
    turn: textOr(fields.turn),
    view: VIEWS.find((view) => view === fields.view) ?? "answer",
    ranges: typedOf(fields.ranges),
    kind: KINDS.find((kind) => kind === fields.kind) ?? "outcome",
    input: textOr(fields.input),
    solution: textOr(fields.solution),
  };
}

export function fileName(work: Work, extension = "zug"): string {
  return `${work.name.trim() || "game"}.${extension}`;
}
