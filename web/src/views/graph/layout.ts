import dagre from "@dagrejs/dagre";
import type { Graph, GraphNode } from "../../engine/wire.ts";

export const LINE_HEIGHT = 15;
const CHARACTER_WIDTH = 7.3;
const PADDING = 8;
const MARGIN = 6;
/** A graph is put on its side only if it is then this much larger. */
const GAIN_SIDEWAYS = 1.25;
/** How far a move that leads back to its own position bends out. */
const LOOP_WIDTH = 22;

interface Point {
  x: number;
  y: number;
}

interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  /** Its top left corner and its size, with all the arrows inside. */
  frame: Box;
  /** By their middles. */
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

function loop({ x, y, width }: Box): Point[] {
  const side = x + width / 2;
  return [
    { x: side, y: y - 5 },
    { x: side + LOOP_WIDTH, y: y - 18 },
    { x: side + LOOP_WIDTH, y: y + 18 },
    { x: side, y: y + 5 },
  ];
}

function frameAround(points: Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs) - MARGIN, Math.min(...ys) - MARGIN];
  return { x, y, width: Math.max(...xs) + MARGIN - x, height: Math.max(...ys) + MARGIN - y };
}

/** Its state, with the rows of a board equally long so that they stay aligned; then who moves, and last its value. */
export function linesOf({ sketch, lines }: GraphNode): string[] {
  const width = Math.max(...sketch.map((row) => row.length));
  return [...sketch.map((row) => row.padEnd(width)), ...lines.at(-1)!.split(": ")];
}

function layOutTowards({ nodes, edges }: Graph, rankdir: "TB" | "LR"): Layout {
  const graph = new dagre.graphlib.Graph();
  const hasLoops = edges.some(({ from, to }) => from === to);
  const room = hasLoops ? LOOP_WIDTH : 0;
  graph.setGraph({ rankdir, nodesep: 12 + room, edgesep: 8, ranksep: 22 + room, ranker: "tight-tree" });
  nodes.map(linesOf).forEach((lines, at) => {
    const width = CHARACTER_WIDTH * Math.max(...lines.map((line) => line.length)) + 2 * PADDING;
    graph.setNode(String(at), { width, height: LINE_HEIGHT * lines.length + PADDING });
  });
  edges.filter(({ from, to }) => from !== to).forEach(({ from, to }) => graph.setEdge(String(from), String(to), {}));
  dagre.layout(graph);

  const boxes = nodes.map((_, at): Box => graph.node(String(at)));
  const routes = edges.map(({ from, to }): Point[] =>
    from === to ? loop(boxes[from]!) : graph.edge(String(from), String(to)).points,
  );
  const corners = boxes.flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height })),
  );
  return { frame: frameAround([...corners, ...routes.flat()]), boxes, paths: routes.map(curve) };
}

/** From the top down, or from the left if that fills a `room` of this size much better. */
export function layOut(graph: Graph, room: { width: number; height: number }): Layout {
  const scaleOf = ({ frame }: Layout) => Math.min(1, room.width / frame.width, room.height / frame.height);
  const upright = layOutTowards(graph, "TB");
  const sideways = scaleOf(upright) * GAIN_SIDEWAYS < 1 ? layOutTowards(graph, "LR") : upright;
  return scaleOf(sideways) > GAIN_SIDEWAYS * scaleOf(upright) ? sideways : upright;
}
