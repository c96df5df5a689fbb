// Draws the part of a plane that is in view.
import { inkOn } from "./colours.ts";
import type { Plane, Sheet } from "./sheet.ts";

export const TOP_MARGIN = 22;
const DIGIT_WIDTH = 7;
const AXIS_SIZE = 11;
/** From these sizes of a cell on it gets its symbol, and a border. */
const SIZE_FOR_TEXT = 15;
const SIZE_FOR_BORDERS = 7;
/** An outcome with less than this share of the cells is drawn even where cells are smaller than pixels. */
const RARE_SHARE = 0.02;

/** The cell at the top left corner, with a fraction, and the size of a cell in CSS pixels. */
export interface Viewport {
  row: number;
  column: number;
  scale: number;
}

export interface Scene {
  sheet: Sheet;
  plane: Plane;
  colours: Uint32Array;
  rare: number[];
  width: number;
  height: number;
}

export function leftMargin(plane: Plane): number {
  return 10 + DIGIT_WIDTH * Math.max(plane.rowLabel(0).length, plane.rowLabel(plane.rows - 1).length);
}

/** The places in the plane of the cells that have a rare outcome. */
export function rareCells({ signs }: Sheet, { first, size }: Plane): number[] {
  const own = signs.subarray(first, first + size);
  return [1, 0, -1].flatMap((sign) => {
    const places: number[] = [];
    for (let at = own.indexOf(sign); at >= 0 && places.length < size * RARE_SHARE; at = own.indexOf(sign, at + 1)) {
      places.push(at);
    }
    return places.length < size * RARE_SHARE ? places : [];
  });
}

export function cellPixels(scene: Scene, view: Viewport, density: number): ImageData {
  const { plane, colours } = scene;
  const width = Math.round((scene.width - leftMargin(plane)) * density);
  const image = new ImageData(Math.max(width, 1), Math.round((scene.height - TOP_MARGIN) * density));
  const pixels = new Uint32Array(image.data.buffer);
  const scale = view.scale * density;
  const hasBorders = view.scale >= SIZE_FOR_BORDERS;
  /** For each pixel along one side its row or column, or -1. */
  const sample = (count: number, start: number, end: number) =>
    Int32Array.from({ length: count }, (_, at) => {
      const cell = Math.floor(start + at / scale);
      const isBorder = hasBorders && Math.floor(start + (at + 1) / scale) > cell;
      return cell < end && !isBorder ? cell : -1;
    });
  const columns = sample(image.width, view.column, plane.columns);
  sample(image.height, view.row, plane.rows).forEach((row, y) => {
    for (let x = 0; row >= 0 && x < image.width; x++) {
      const place = row * plane.columns + columns[x]!;
      if (columns[x]! >= 0 && place < plane.size) {
        pixels[y * image.width + x] = colours[plane.first + place]!;
      }
    }
  });
  for (const place of scale < 2 ? scene.rare : []) {
    const x = Math.floor(((place % plane.columns) - view.column) * scale);
    const y = Math.floor((Math.floor(place / plane.columns) - view.row) * scale);
    if (x >= 0 && x + 1 < image.width && y >= 0 && y < image.height) {
      pixels.fill(colours[plane.first + place]!, y * image.width + x, y * image.width + x + 2);
    }
  }
  return image;
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].find((factor) => factor * power >= least)! * power;
}

/** The multiples of `step` from `start` on that fit in `length` pixels, and the middle of each. */
function* visible(start: number, end: number, length: number, scale: number, step = 1): Generator<[number, number]> {
  for (let at = Math.floor(start / step) * step; at < end && (at - start) * scale < length; at += step) {
    const middle = (at - start + 0.5) * scale;
    if (middle >= 0) {
      yield [at, middle];
    }
  }
}

export interface Label {
  text: string;
  x: number;
  y: number;
  size: number;
  ink: string;
  isRightAligned?: boolean;
  mostWidth?: number;
}

/** Those of the axes, in `ink`, and the symbols in the cells. */
export function labels(scene: Scene, view: Viewport, ink: string): Label[] {
  const { sheet, plane, colours, width, height } = scene;
  const { scale } = view;
  const left = leftMargin(plane);
  const rows = (step?: number) => visible(view.row, plane.rows, height - TOP_MARGIN, scale, step);
  const columns = (step?: number) => visible(view.column, plane.columns, width - left, scale, step);
  const all: Label[] = [];
  for (const [row, y] of rows(roundStep(16 / scale))) {
    all.push({ text: plane.rowLabel(row), x: left - 6, y: TOP_MARGIN + y, size: AXIS_SIZE, ink, isRightAligned: true });
  }
  const labelWidth = DIGIT_WIDTH * plane.columnLabel(plane.columns - 1).length + 4;
  for (const [column, x] of columns(roundStep(labelWidth / scale))) {
    all.push({ text: plane.columnLabel(column), x: left + x, y: TOP_MARGIN / 2, size: AXIS_SIZE, ink });
  }
  const size = Math.min(scale * 0.55, 15);
  for (const [row, y] of scale >= SIZE_FOR_TEXT ? rows() : []) {
    for (const [column, x] of columns()) {
      const index = plane.first + row * plane.columns + column;
      const own = inkOn(colours[index] ?? 0);
      all.push({ text: sheet.symbol(index), x: left + x, y: TOP_MARGIN + y, size, ink: own, mostWidth: scale - 4 });
    }
  }
  return all;
}

interface Brush {
  density: number;
  ink: string;
  /** The place in the plane to put a frame round. */
  cursor?: number;
}

export function paint(canvas: HTMLCanvasElement, scene: Scene, view: Viewport, brush: Brush): CanvasRenderingContext2D {
  const { plane, width, height } = scene;
  const { density, ink, cursor } = brush;
  const { scale } = view;
  const left = leftMargin(plane);
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  const context = canvas.getContext("2d")!;
  context.putImageData(cellPixels(scene, view, density), Math.round(left * density), Math.round(TOP_MARGIN * density));

  context.scale(density, density);
  context.textBaseline = "middle";
  const font = getComputedStyle(document.body).getPropertyValue("--mono");
  for (const label of labels(scene, view, ink)) {
    context.font = `${label.size}px ${font}`;
    context.fillStyle = label.ink;
    context.textAlign = label.isRightAligned ? "right" : "center";
    context.fillText(label.text, label.x, label.y, label.mostWidth);
  }
  if (cursor !== undefined) {
    const x = left + ((cursor % plane.columns) - view.column) * scale;
    const y = TOP_MARGIN + (Math.floor(cursor / plane.columns) - view.row) * scale;
    context.strokeStyle = "#111";
    context.lineWidth = 2;
    context.strokeRect(x, y, Math.max(scale - 1, 3), Math.max(scale - 1, 3));
  }
  return context;
}
