// The built-in games, as they are first shown.
import { type Work, workOf } from "./work.ts";
import starts from "./starts.json";

const files = import.meta.glob<string>("../../../games/*.zug", { query: "?raw", import: "default", eager: true });
const STARTS = new Map<string, Record<string, string>>(Object.entries(starts));

function example([path, rules]: [string, string]): Work {
  const name = path.slice(path.lastIndexOf("/") + 1, -".zug".length);
  return workOf({ name, rules, values: Object.entries(STARTS.get(name) ?? {}) });
}

export const EXAMPLES: Work[] = Object.entries(files).map(example);
export const FIRST_EXAMPLE = "ball";

export const BLANK: Work = workOf({
  name: "my-game",
  rules: `# Say what a position is, and what a move does. Whoever cannot move loses.
state n: 0..

move take(k in [1, 3, 4]):
    n -= k
`,
  values: [["n", "10"]],
});
