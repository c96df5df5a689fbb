import type { Variable } from "../../engine/wire.ts";
import type { Subject } from "../../subject.ts";
import { type Typed, typedFor } from "../../work/work.ts";

/** Params are often the sides of a board, and so must stay small. */
const PARAM_RANGE = "1..4";
const STATE_RANGES = ["0..99", "0..20"];

/** What a table shows until its ranges are typed: the numbers that make a position, or else those that make a game. */
function suggested(variables: Variable[]): Typed {
  const numbers = variables.filter(({ kind }) => kind === "int");
  const state = numbers.filter(({ is_param, has_default }) => !is_param && !has_default).slice(-2);
  const params = numbers.filter(({ is_param, has_default }) => is_param && !has_default).slice(0, 2);
  if (state.length > 0) {
    return state.map(({ name }) => [name, STATE_RANGES[state.length - 1]!]);
  }
  if (params.length > 0) {
    return params.map(({ name }) => [name, params.length === 1 ? "1..40" : PARAM_RANGE]);
  }
  return numbers
    .filter(({ is_param }) => !is_param)
    .slice(0, 1)
    .map(({ name }) => [name, STATE_RANGES[1]!]);
}

/** The text of each of the table's inputs. A list has a second one, for its lengths. */
export function rangeTexts({ work, game }: Subject): Typed {
  const defaults = suggested(game.variables);
  const names = game.variables.flatMap(({ name, kind, has_default }) => {
    const hasLength = (kind === "list" || kind === "text") && !has_default;
    return hasLength ? [name, `${name}.len`] : [name];
  });
  return names.map((name) => [name, typedFor(work.ranges, name) ?? typedFor(defaults, name) ?? ""]);
}

/** The inputs that are filled in, and the position's values for the variables that they do not speak of. */
export function tableValues(subject: Subject): Typed {
  const filled = rangeTexts(subject).filter(([, text]) => text.trim());
  const isOpen = (name: string) => !typedFor(filled, name) && !typedFor(filled, `${name}.len`);
  return [...subject.values.filter(([name]) => isOpen(name)), ...filled];
}
