// Runs the JavaScript that is being checked: a function of the input's fields, or a program that reads its input.
import { JSONParse, JSONStringify } from "json-with-bigint";
import { report } from "./messages.ts";
import { runProgram } from "./program.ts";
import type { Value } from "./wire.ts";

const READS_INPUT = /\b(readFileSync|readline|process\.stdin)\b/;
const DECLARATION = /^(?:function\s+([\w$]+)|(?:var|let|const)\s+([\w$]+)\s*=\s*(?:function\b|[^;\n]*=>))/gm;
/** So many cases are announced one by one, so that a hang on one of them is told with that case alone. */
const CASES_ANNOUNCED = 5000;

type Solver = (...fields: Value[]) => unknown;

/** `solve`, or else the last function that nothing else in `source` mentions, or else the last. */
function mainName(source: string): string | undefined {
  const names = [...source.matchAll(DECLARATION)].map((match) => match[1] ?? match[2]!);
  const words: string[] = source.match(/[\w$]+/g) ?? [];
  const isUnused = (name: string) => words.indexOf(name) === words.lastIndexOf(name);
  return names.find((name) => name === "solve") ?? names.findLast(isUnused) ?? names.at(-1);
}

function compile(source: string): Solver {
  const name = mainName(source);
  const solver: unknown = new Function(name ? `${source}\n;return ${name};` : `return (${source}\n);`)();
  if (typeof solver !== "function") {
    throw new TypeError("there is no function, and no program that reads its input");
  }
  return solver as Solver;
}

function printed(value: unknown): string {
  return typeof value === "object" ? JSONStringify(value) : String(value);
}

export class Solution {
  readonly isFunction: boolean;
  private announced = 0;

  constructor(private readonly source: string) {
    this.isFunction = !READS_INPUT.test(source);
  }

  /** The output, and then the exception if there was one. */
  run(input: string, cases: string): string[] {
    const output: string[] = [];
    try {
      report({ is: "solution", input });
      if (this.isFunction) {
        this.call(JSONParse(cases), input, output);
      } else {
        runProgram(this.source, input, output);
      }
      return [output.join("")];
    } catch (exception) {
      return [output.join(""), String(exception)];
    } finally {
      report({ is: "solution", input: null });
    }
  }

  private call(cases: Value[][], input: string, output: string[]): void {
    const solver = compile(this.source);
    for (const fields of cases) {
      this.announced += 1;
      if (this.announced <= CASES_ANNOUNCED) {
        report({ is: "solution", input: this.announced < CASES_ANNOUNCED ? fields.map(printed).join(", ") : input });
      }
      output.push(`${printed(solver(...fields))}\n`);
    }
  }
}
