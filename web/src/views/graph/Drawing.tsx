import dagre from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Graph } from "../../engine/wire.ts";
import type { Step } from "./replay.ts";

const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 15;
const PADDING = 8;
/** A graph is shrunk to the page, but no further than this; beyond that it scrolls. */
const LEAST_SCALE = 0.7;

interface Point {
  x: number;
  y: number;
}

interface Box extends Point {
  width: number;
  height: number;
}

interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  paths: string[];
}

/** A smooth curve from the first point to the last, drawn towards those between. */
function curve(points: Point[]): string {
  const pair = ({ x, y }: Point) => `${x.toFixed(1)},${y.toFixed(1)}`;
  const bends = points.slice(1, -1).map((point, at) => {
    const next = points[at + 2]!;
    const end = at + 3 === points.length ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${pair(point)} ${pair(end)}`;
  });
  return `M${pair(points[0]!)}${bends.join("") || `L${pair(points.at(-1)!)}`}`;
}

function layOut({ nodes, edges }: Graph): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: 16, edgesep: 12, ranksep: 22, marginx: 6, marginy: 6, ranker: "tight-tree" });
  nodes.forEach(({ lines }, at) => {
    const width = CHARACTER_WIDTH * Math.max(...lines.map((line) => line.length)) + 2 * PADDING;
    graph.setNode(String(at), { width, height: LINE_HEIGHT * lines.length + PADDING });
  });
  edges.forEach(({ from, to }) => graph.setEdge(String(from), String(to), {}));
  dagre.layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    boxes: nodes.map((_, at) => graph.node(String(at))),
    paths: edges.map(({ from, to }) => curve(graph.edge(String(from), String(to)).points)),
  };
}

interface Props {
  graph: Graph;
  /** The steps so far. */
  steps: Step[];
  current: Step | undefined;
  onPick(node: number): void;
}

export function Drawing({ graph, steps, current, onPick }: Props): JSX.Element {
  const { width, height, boxes, paths } = useMemo(() => layOut(graph), [graph]);
  const known = new Set(steps.map(({ node }) => node));
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const frame = holder.current!;
    const { x, y } = boxes[current?.node ?? 0]!;
    const scale = frame.firstElementChild!.clientWidth / width;
    frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
  }, [current, boxes]);

  return (
    <div class="graph" ref={holder} tabIndex={0} role="img" aria-label={`A graph of ${boxes.length} positions`}>
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: `${width}px`, minWidth: `${width * LEAST_SCALE}px` }}>
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0,0L8,4L0,8z" fill="context-stroke" />
        </marker>
        {graph.edges.map((edge, at) => {
          const wins = edge.outcome === "win" && known.has(edge.from);
          const classes = `edge ${wins ? "winning" : ""} ${current?.edges.includes(edge) ? "current" : ""}`;
          return (
            <path key={at} class={classes} d={paths[at]} marker-end="url(#arrow)">
              <title>{edge.label}</title>
            </path>
          );
        })}
        {graph.nodes.map(({ lines, outcome, cut }, at) => {
          const box = boxes[at]!;
          const classes = `node ${known.has(at) ? outcome : "unknown"} ${at === current?.node ? "current" : ""}`;
          const shown = known.has(at) ? lines : lines.with(-1, "?");
          return (
            <g
              key={`node ${at}`}
              class={classes}
              transform={`translate(${box.x},${box.y - box.height / 2})`}
              onClick={() => onPick(at)}
            >
              <rect
                x={-box.width / 2}
                width={box.width}
                height={box.height}
                rx={7}
                stroke-dasharray={cut ? "5 3" : undefined}
              />
              {shown.map((line, row) => (
                <text key={row} y={LINE_HEIGHT * (row + 1)}>
                  {line}
                </text>
              ))}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
