// What all the lessons have in common.
import type { ComponentChildren, JSX } from "preact";
import { type Work, workOf } from "../work/work.ts";

export interface Exercise {
  /** The lesson's game. */
  work: Work;
  onDone(): void;
}

export interface Lesson {
  title: string;
  work: Work;
  /** What to know and what to do, and then what it has shown. */
  text: JSX.Element;
  moral: JSX.Element;
  Task(exercise: Exercise): JSX.Element;
}

/** One heap, from which a move takes one of `amounts`. */
export function subtraction(amounts: number[], fields: Partial<Work>): Work {
  const rules = `state n: 0..\n\nmove take(k in [${amounts.join(", ")}]):\n    n -= k\n`;
  return workOf({ name: `take-${amounts.join("-")}`, rules, ...fields });
}

/** What the engine makes of an attempt. */
export function Feedback({ isRight, children }: { isRight: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <p class={`feedback ${isRight ? "win" : "lose"}`} role="status">
      <strong>{isRight ? "Right." : "Not yet."}</strong> {children}
    </p>
  );
}
