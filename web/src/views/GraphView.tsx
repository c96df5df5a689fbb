import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useAnswer } from "../engine/useAnswer.ts";
import type { Graph } from "../engine/wire.ts";
import { Basis } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { position, query, type Subject } from "../subject.ts";
import { download } from "../work/files.ts";
import { fileName } from "../work/work.ts";
import { Drawing } from "./graph/Drawing.tsx";
import { replay } from "./graph/replay.ts";

/** The layout runs on the page's own thread, so the graph must stay small. */
const MOST_POSITIONS = 32;
const STEP_MILLISECONDS = 1800;

function Replay({ graph, isScored }: { graph: Graph; isScored: boolean }): JSX.Element {
  const steps = useMemo(() => replay(graph, isScored), [graph]);
  /** How many steps are told; `undefined` before the replay, when all is shown. */
  const [told, setTold] = useState<number | undefined>(undefined);
  const [isPlaying, setPlaying] = useState(false);
  const count = told ?? steps.length;
  const current = told ? steps[told - 1] : undefined;
  const goTo = (next: number) => {
    setPlaying(false);
    setTold(next);
  };
  const play = () => {
    setTold(count === steps.length ? 0 : count);
    setPlaying(true);
  };
  useEffect(() => {
    if (!isPlaying || count === steps.length) {
      setPlaying(false);
      return undefined;
    }
    const timer = setTimeout(() => setTold(count + 1), STEP_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [isPlaying, count]);

  const opening =
    told === 0
      ? "Nothing is known yet. We start where the game is over, and work backwards."
      : "Thick arrows are winning moves. Replay how each position gets its value, or click one for its reason.";
  return (
    <>
      <p class="actions">
        <button class="primary" onClick={isPlaying ? () => setPlaying(false) : play}>
          {isPlaying ? "Pause" : "Replay"}
        </button>
        <button disabled={count === 0} onClick={() => goTo(count - 1)}>
          Back
        </button>
        <button disabled={told === steps.length} onClick={() => goTo((told ?? 0) + 1)}>
          Next
        </button>
        <input
          type="range"
          aria-label="Step"
          max={steps.length}
          value={count}
          onInput={(event) => goTo(event.currentTarget.valueAsNumber)}
        />
        <span class="heading">
          {count} of {steps.length}
        </span>
      </p>
      <p class="reason" aria-live="polite">
        {current?.reason ?? opening}
      </p>
      <Drawing
        graph={graph}
        steps={steps.slice(0, count)}
        current={current}
        onPick={(node) => goTo(steps.findIndex((step) => step.node === node) + 1)}
      />
    </>
  );
}

export function GraphView(subject: Subject): JSX.Element {
  const { work, game } = subject;
  const explored = useAnswer(query(work, "graph", { most: MOST_POSITIONS }, position(subject)));
  if (!explored.reply) {
    return <Status of={explored} />;
  }
  const { value: graph, certainty, notes } = explored.reply;
  return (
    <>
      <Replay graph={graph} isScored={game.kinds.includes("score")} />
      <Basis certainty={certainty} notes={graph.cut ? [graph.cut, ...notes] : notes} />
      <p class="actions">
        <button onClick={() => download(fileName(work, "svg"), graph.svg)}>Save SVG</button>
        <button onClick={() => download(fileName(work, "dot"), graph.dot)}>Save DOT</button>
      </p>
    </>
  );
}
