// The game and the position that the views are about.
import { JSONStringify } from "json-with-bigint";
import type { Asked, Description, Problem, Query, Questions, Setup, Value } from "./engine/wire.ts";
import { createContext } from "preact";
import type { Change } from "./work/useWork.ts";
import { fileName, type Typed, type Work } from "./work/work.ts";

export interface Subject {
  work: Work;
  game: Description;
  /** What was typed, and an example's values for what must have one and was left empty. */
  values: Typed;
  change: Change;
}

/** Marks in the editor what went wrong while the rules ran. */
export const MarkProblems = createContext<(problems: Problem[] | undefined) => void>(() => {});

/** As it would be typed. */
export function written(value: Value): string {
  return typeof value === "string" ? value : JSONStringify(value);
}

export function setupOf(values: Typed): Setup {
  return { values: values.map(([name, text]) => [name, { typed: text }]) };
}

export function position({ work, game, values }: Subject): Setup {
  return { ...setupOf(values), turn: game.players.find((player) => player === work.turn) };
}

export function query<A extends Asked>(work: Work, ask: A, details: Questions[A][0], setup: Setup = {}): Query<A> {
  return { name: fileName(work), rules: work.rules, setup, question: { ask, ...details } };
}
