import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { useAnswer } from "../engine/useAnswer.ts";
import type { Graph, Outcome } from "../engine/wire.ts";
import { LETTERS } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { query, setupOf } from "../subject.ts";
import { useKept } from "../work/kept.ts";
import { type Exercise, Feedback } from "./lesson.tsx";

const MOST_POSITIONS = 10;
const SPACING = 100;
const RADIUS = 30;
const MIDDLE = 75;

type Colours = Record<number, Outcome>;

/** Why the node has the colour that it has, by those that its moves lead to. */
function reason({ nodes, edges }: Graph, node: number): string {
  const name = (at: number) => nodes[at]!.lines[0];
  const moves = edges.filter(({ from }) => from === node);
  const winning = moves.find(({ outcome }) => outcome === "win");
  if (winning) {
    return `From ${name(node)} you can move to ${name(winning.to)}, where your opponent loses.`;
  }
  return moves.length > 0
    ? `Every move from ${name(node)} lets your opponent win.`
    : `At ${name(node)} you cannot move.`;
}

function arrow(from: number, to: number): string {
  const [start, end] = [(from + 0.5) * SPACING, (to + 0.5) * SPACING];
  if (to === from + 1) {
    return `M${start + RADIUS},${MIDDLE}H${end - RADIUS}`;
  }
  const side = from % 2 === 0 ? -1 : 1;
  const y = MIDDLE + side * RADIUS;
  return `M${start},${y}Q${(start + end) / 2},${y + side * 2.4 * RADIUS} ${end},${y}`;
}

function Chain({ graph, onDone }: { graph: Graph; onDone(): void }): JSX.Element {
  const [colours, setColours] = useKept<Colours>("colouring", null, {});
  const { nodes, edges } = graph;
  const isFull = nodes.every((_, at) => colours[at]);
  const wrong = nodes.findLastIndex(({ outcome }, at) => colours[at] !== outcome);
  useEffect(() => void (wrong < 0 && onDone()), [wrong]);
  return (
    <>
      <div class="chain" style={{ "--count": nodes.length }}>
        <svg viewBox={`0 0 ${nodes.length * SPACING} ${2 * MIDDLE}`} aria-hidden="true">
          <marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {edges.map(({ from, to }) => (
            <path key={`${from} ${to}`} class="arrow" d={arrow(from, to)} marker-end="url(#head)" />
          ))}
        </svg>
        {nodes.map(({ lines: [name] }, at) => (
          <button
            key={at}
            class={colours[at] ?? ""}
            aria-label={`${name}: ${colours[at] ?? "not coloured"}`}
            onClick={() => setColours({ ...colours, [at]: colours[at] === "win" ? "lose" : "win" })}
          >
            <small>{name}</small> {colours[at] ? LETTERS[colours[at]] : "?"}
          </button>
        ))}
      </div>
      {isFull && <Feedback isRight={wrong < 0}>{wrong >= 0 && reason(graph, wrong)}</Feedback>}
    </>
  );
}

export function Colouring({ work, onDone }: Exercise): JSX.Element {
  const explored = useAnswer(query(work, "graph", { most: MOST_POSITIONS }, setupOf(work.values)));
  return explored.reply ? <Chain graph={explored.reply.value} onDone={onDone} /> : <Status of={explored} />;
}
