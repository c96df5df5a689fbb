// Boards, and which moves a click on one may mean. A move is known by the cells that it changes, in any game.
import type { Option, State } from "../../engine/wire.ts";

export type Grid = string[][];

/** How the engine indents the rows of a board. */
const INDENT = "    ";
const MOST_CELLS = 2500;

export function gridOf(board: string | null): Grid | undefined {
  const rows = (board ?? "").split("\n").filter((line) => line.startsWith(INDENT));
  const isSpaced = rows.every((row) => /\S\s+\S/.test(row));
  const spaced = rows.map((row) => row.trim().split(/\s+/));
  const isRectangle = spaced.every((row) => row.length === spaced[0]!.length);
  const grid = isSpaced && isRectangle ? spaced : rows.map((row) => Array.from(row.slice(INDENT.length)));
  return grid.length > 0 && grid.flat().length <= MOST_CELLS ? grid : undefined;
}

/** The engine's picture of it, or else a row for each text that it holds. */
export function gridOfState({ board, parts }: State): Grid | undefined {
  const texts = parts.flatMap((part) => Object.values(part).flat()).filter((value) => typeof value === "string");
  const rows = texts.map((text) => Array.from(text));
  return gridOf(board) ?? (texts.length > 0 && rows.flat().length <= MOST_CELLS ? rows : undefined);
}

export function cellName(row: number, column: number): string {
  return `${row},${column}`;
}

export function changedCells(before: Grid, next: State): string[] {
  const after = gridOfState(next) ?? [];
  return before.flatMap((cells, row) =>
    cells.flatMap((cell, column) => (after[row]?.[column] === cell ? [] : cellName(row, column))),
  );
}

/** The moves that the cells `picked` may mean. One alone is the move to make. */
export function movesAtCells(grid: Grid, options: Option[], picked: string[]): Option[] {
  const changes = new Map(options.map((option) => [option, changedCells(grid, option[1])]));
  const where = (holds: (cells: string[]) => boolean) => options.filter((option) => holds(changes.get(option)!));
  const touching = where((cells) => picked.every((cell) => cells.includes(cell)));
  if (touching.length > 0) {
    const fewest = Math.min(...touching.map((option) => changes.get(option)!.length));
    // Where a move takes a cell and all beyond it, the cell means the least such move.
    const least = touching.find((option) => changes.get(option)!.length === fewest)!;
    const isInAll = touching.every((option) =>
      changes.get(least)!.every((cell) => changes.get(option)!.includes(cell)),
    );
    const alike = touching.filter((option) => changes.get(option)!.length === fewest);
    return isInAll ? alike : touching;
  }
  // Where pieces fall, and so each column has one move, any of its cells means that.
  const columnOf = (cell: string) => cell.split(",")[1];
  const columns = where((cells) => cells.length === 1).map((option) => columnOf(changes.get(option)![0]!));
  const falls = columns.length === options.length && new Set(columns).size === columns.length;
  const [row = 0, column = 0] = picked[0]!.split(",").map(Number);
  const isEmpty = picked.length === 1 && grid[row]?.[column] === ".";
  return falls && isEmpty ? options.filter((_, at) => columns[at] === columnOf(picked[0]!)) : [];
}
