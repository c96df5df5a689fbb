// The exercises. None knows its answer: each asks the engine.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { type Answer, useAnswer } from "../engine/useAnswer.ts";
import type { Kind, Scene } from "../engine/wire.ts";
import { Mark } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { query, setupOf } from "../subject.ts";
import { Match } from "../views/play/Match.tsx";
import { heapsOf } from "../views/play/Sticks.tsx";
import { useKept } from "../work/kept.ts";
import { typedFor, type Work } from "../work/work.ts";
import { type Exercise, Feedback } from "./lesson.tsx";

const WIDTHS = { least: 2, atFirst: 10, most: 12 };
const BITS = [4, 2, 1];

function useDone(isDone: boolean | undefined, onDone: () => void): void {
  useEffect(() => void (isDone && onDone()), [isDone]);
}

function useTable(work: Work, value: Kind): Answer<"rows"> {
  return useAnswer(query(work, "rows", { value }, setupOf(work.ranges)));
}

/** A field for a small number, and that number once there is one. */
function useNumber(label: string): [JSX.Element, number | undefined] {
  const [text, setText] = useKept("lesson", label, "");
  const field = (
    <label class="field">
      {label}
      <input inputMode="numeric" size={3} value={text} onInput={(event) => setText(event.currentTarget.value)} />
    </label>
  );
  return [field, /^\s*\d{1,3}\s*$/.test(text) ? Number(text) : undefined];
}

export function FindPeriod({ work, onDone }: Exercise): JSX.Element {
  const table = useTable(work, "outcome");
  const found = useAnswer(query(work, "period", { value: "outcome" }));
  const [width, setWidth] = useKept("lesson", "width", WIDTHS.atFirst);
  const [field, guess] = useNumber("The period is");
  const outcomes = table.reply?.value.outcomes ?? [];
  const isRight = guess !== undefined && guess === found.reply?.value.period;
  const differs = outcomes.findIndex((outcome, n) => outcome !== (outcomes[n + guess!] ?? outcome));
  useDone(isRight, onDone);
  return (
    <>
      <Status of={table.reply ? found : table} />
      <label class="field">
        {width} in a row
        <input
          type="range"
          min={WIDTHS.least}
          max={WIDTHS.most}
          value={width}
          onInput={(event) => setWidth(event.currentTarget.valueAsNumber)}
        />
      </label>
      <div class="strip" style={{ "--count": width }}>
        {outcomes.map((outcome, n) => (
          <span key={n}>
            <small>{n}</small> <Mark outcome={outcome} />
          </span>
        ))}
      </div>
      <p>{field}</p>
      {guess !== undefined && found.reply && (
        <Feedback isRight={isRight}>
          {!isRight &&
            (differs < 0 ? "Look for the smallest step, above 0." : `Compare ${differs} and ${differs + guess}.`)}
        </Feedback>
      )}
    </>
  );
}

interface Duel extends Exercise {
  /** Who must win for the lesson to be done; the learner is the first player. */
  winner: 0 | 1;
  aside?(scene: Scene): JSX.Element;
}

export function Duel({ work, onDone, winner, aside }: Duel): JSX.Element {
  const described = useAnswer(query(work, "game", {}));
  const game = described.reply?.value;
  if (!game) {
    return <Status of={described} />;
  }
  const onEnd = (name: string | null) => name === game.players[winner] && onDone();
  return (
    <Match work={work} game={game} start={setupOf(work.values)} side={game.players[0]} onEnd={onEnd} aside={aside} />
  );
}

export function binaryTable(scene: Scene): JSX.Element {
  const sizes = heapsOf(scene).map(({ sticks }) => sticks.length);
  const row = (name: string, number: number, at: number) => (
    <tr key={at}>
      <th>{name}</th>
      <td>{number}</td>
      {BITS.map((bit) => (
        <td key={bit}>{number & bit ? 1 : 0}</td>
      ))}
    </tr>
  );
  return (
    <table class="sums" aria-label="The heaps in binary">
      <thead>
        <tr>
          <td colSpan={2} />
          {BITS.map((bit) => (
            <th key={bit}>{bit}s</th>
          ))}
        </tr>
      </thead>
      <tbody>{sizes.map((size, at) => row(`heap ${at + 1}`, size, at))}</tbody>
      <tfoot>
        {row(
          "xor",
          sizes.reduce((total, size) => total ^ size, 0),
          0,
        )}
      </tfoot>
    </table>
  );
}

export function FillGrundy({ work, onDone }: Exercise): JSX.Element {
  const graph = useAnswer(query(work, "graph", { most: 20 }, setupOf(work.values)));
  const table = useTable(work, "grundy");
  const [texts, setTexts] = useKept<Record<number, string>>("lesson", "grundy", {});
  const values = table.reply?.value.rows.map(({ grundy }) => String(grundy)) ?? [];
  const { nodes = [], edges = [] } = graph.reply?.value ?? {};
  const heapAt = (node: number) => Number(nodes[node]!.lines[0]!.replace("n=", ""));
  const targets = (n: number) => edges.filter(({ from }) => heapAt(from) === n).map(({ to }) => heapAt(to));
  const wrong = values.findIndex((value, n) => value !== texts[n]?.trim());
  const isRight = values.length > 0 && wrong < 0;
  useDone(isRight, onDone);
  return (
    <>
      <Status of={table.reply ? graph : table} />
      <table class="sums">
        <thead>
          <tr>
            <th>Heap</th>
            <th>Moves to</th>
            <th>Grundy value</th>
          </tr>
        </thead>
        <tbody>
          {values.map((_, n) => (
            <tr key={n}>
              <th>{n}</th>
              <td>{targets(n).join(", ") || "nothing"}</td>
              <td>
                <input
                  aria-label={`Grundy value of ${n}`}
                  inputMode="numeric"
                  size={2}
                  value={texts[n] ?? ""}
                  onInput={(event) => setTexts({ ...texts, [n]: event.currentTarget.value })}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {isRight && <Feedback isRight>All of them.</Feedback>}
      {texts[wrong]?.trim() && (
        <Feedback isRight={false}>
          The moves from {wrong} reach the values {"{"}
          {targets(wrong)
            .map((n) => values[n])
            .join(", ")}
          {"}"}. Which is the least of 0, 1, 2, … that is missing?
        </Feedback>
      )}
    </>
  );
}

export function AddGames({ work, onDone }: Exercise): JSX.Element {
  const [own] = typedFor(work.values, "n")!.split(",").map(Number);
  const table = useTable(work, "grundy");
  const [field, other] = useNumber("The second heap has");
  const isNew = other !== undefined && other !== own;
  const solved = useAnswer(isNew ? query(work, "solve", {}, setupOf([["n", `[${own}, ${other}]`]])) : undefined);
  const solution = solved.reply?.value;
  const isRight = solution?.answer.outcome === "lose";
  useDone(isRight, onDone);
  return (
    <>
      <Status of={table.reply ? solved : table} />
      <div class="strip" style={{ "--count": table.reply?.value.rows.length }} aria-label="Grundy values">
        {table.reply?.value.rows.map(({ grundy }, n) => (
          <span key={n}>
            <small>{n}</small> <strong>{String(grundy)}</strong>
          </span>
        ))}
      </div>
      <p>{field}</p>
      {other === own && <Feedback isRight={false}>That works, by copying each move. Find a different heap.</Feedback>}
      {solution && (
        <Feedback isRight={isRight}>
          The sum has the Grundy value {String(solution.answer.grundy)}, and whoever starts{" "}
          {isRight ? "loses" : `wins by ${solution.best?.description}`}.
        </Feedback>
      )}
    </>
  );
}

/** `solution` is the function that the lesson's work has as text. */
export function BreakSolution({ work, onDone, solution }: Exercise & { solution(n: number): string }): JSX.Element {
  const [field, n] = useNumber("Try n =");
  const run = useAnswer(n === undefined ? undefined : query(work, "run", { input: String(n) }));
  const right = run.reply?.value.trim();
  const isBroken = right !== undefined && right !== solution(n!);
  useDone(isBroken, onDone);
  return (
    <>
      <pre class="code">{work.solution}</pre>
      <p>{field}</p>
      <Status of={run} />
      {right && (
        <Feedback isRight={isBroken}>
          The program says {solution(n!)}, {isBroken ? "but" : "and"} the winner is {right}.
        </Feedback>
      )}
    </>
  );
}
