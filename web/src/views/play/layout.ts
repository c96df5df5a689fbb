// From where a board's spots are and what they hold, to what it looks like. Lengths are in cells.
import type { Scene, Spot } from "../../engine/wire.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Placed extends Spot, Point {
  /** Among the scene's spots. */
  index: number;
  /** In its row. */
  column: number;
  role: "cell" | "dot" | "line" | "caption" | "space";
  /** For a line, which may be one that is still to be drawn. */
  ends?: [Point, Point];
}

export interface Layout {
  shape: "squares" | "hexagons" | "points";
  spots: Placed[];
  width: number;
  height: number;
  /** The pieces that win by joining two sides, and where each of those runs. */
  sides: [piece: string, from: Point, to: Point][];
}

const ACROSS: Point = { x: 1, y: 0 };
const DOWN: Point = { x: 0, y: 1 };
const DIRECTIONS = new Map<string, Point>([
  ["-", ACROSS],
  ["─", ACROSS],
  ["|", DOWN],
  ["│", DOWN],
  ["\\", { x: 1, y: 1 }],
  ["/", { x: 1, y: -1 }],
]);
const DOTS = ["+", "•", "┼"];
const BLANKS = [".", " ", "·", "_"];
const HEXAGON_ROW = Math.sqrt(3) / 2;
/** How far a side is from the middles of the cells along it. */
const SIDE_OFFSET = 0.72;

export function isBlank(text: string): boolean {
  return BLANKS.includes(text);
}

function shifted({ x, y }: Point, step: Point, times: number): Point {
  return { x: x + step.x * times, y: y + step.y * times };
}

function sidesOf(spots: Placed[], { down, across }: Scene["sides"]): Layout["sides"] {
  const [topLeft, bottomRight] = [spots[0]!, spots.at(-1)!];
  const topRight = spots.findLast(({ row }) => row === topLeft.row)!;
  const bottomLeft = spots.find(({ row }) => row === bottomRight.row)!;
  const side = (piece: string | null, from: Point, to: Point, outwards: Point, sign: number): Layout["sides"] =>
    piece ? [[piece, shifted(from, outwards, sign * SIDE_OFFSET), shifted(to, outwards, sign * SIDE_OFFSET)]] : [];
  const right = topLeft.x === bottomLeft.x ? ACROSS : { x: HEXAGON_ROW, y: -0.5 };
  return [
    ...side(down, topLeft, topRight, DOWN, -1),
    ...side(down, bottomLeft, bottomRight, DOWN, 1),
    ...side(across, topLeft, bottomLeft, right, -1),
    ...side(across, topRight, bottomRight, right, 1),
  ];
}

export function layOut(scene: Scene, panel: number): Layout {
  const own = scene.spots.map((spot, index) => ({ ...spot, index })).filter((spot) => spot.panel === panel);
  const texts = new Map(own.map(({ x, row, text }) => [`${x} ${row}`, text]));
  const near = ({ x, row }: Spot, step: Point, times = 1) => texts.get(`${x + step.x * times} ${row + step.y * times}`);
  // In the state itself, these characters are pieces like any other.
  const isDrawn = scene.panels[panel]!.name === "";
  const directionOf = (spot: Spot) => {
    const joinsDots = (step: Point) => [1, -1].every((times) => DOTS.includes(near(spot, step, times) ?? ""));
    return isBlank(spot.text) ? [ACROSS, DOWN].find(joinsDots) : DIRECTIONS.get(spot.text);
  };
  const hasLines = isDrawn && own.some(directionOf);
  const isStaggered = own.some((spot) => near(spot, { x: 0.5, y: 1 })) && !own.some((spot) => near(spot, DOWN));
  const shape = hasLines || scene.links.length > 0 ? "points" : isStaggered ? "hexagons" : "squares";

  const margin = scene.sides.down || scene.sides.across ? 0.9 : shape === "hexagons" ? 0.6 : 0.5;
  const left = Math.min(...own.map(({ x, text }) => x - Math.max(text.length - 2, 0) / 8));
  const spots = own.map((spot, at): Placed => {
    const point = { x: spot.x - left + margin, y: spot.row * (shape === "hexagons" ? HEXAGON_ROW : 1) + margin };
    const placed = { ...spot, ...point, column: at - own.findIndex(({ row }) => row === spot.row) };
    const step = hasLines ? directionOf(spot) : undefined;
    if (step) {
      const end = (times: number) => shifted(point, step, near(spot, step, times) ? times : times / 2);
      return { ...placed, role: "line", ends: [end(-1), end(1)] };
    }
    if (hasLines && DOTS.includes(spot.text)) {
      return { ...placed, role: "dot" };
    }
    if (hasLines && spot.text === " " && !scene.gestures.some(({ handles }) => handles.includes(spot.index))) {
      return { ...placed, role: "space" };
    }
    return { ...placed, role: isDrawn && /\p{L}.|.{4}/u.test(spot.text) ? "caption" : "cell" };
  });
  return {
    shape,
    spots,
    width: Math.max(...spots.map(({ x, text }) => x + Math.max(text.length - 2, 0) / 8)) + margin,
    height: Math.max(...spots.map(({ y }) => y)) + margin,
    sides: sidesOf(spots, scene.sides),
  };
}
