import type { JSX } from "preact";
import { cellName, type Grid } from "./grid.ts";

const EMPTY = [".", " ", "·", "_"];

interface Props {
  grid: Grid;
  picked?: string[];
  hinted?: string[];
  onPick?(cell: string): void;
}

export function Board({ grid, picked = [], hinted = [], onPick }: Props): JSX.Element {
  const label = (row: number, column: number, piece: string) =>
    `Row ${row + 1}, column ${column + 1}: ${EMPTY.includes(piece) ? "empty" : piece}`;
  const Cell = onPick ? "button" : "span";
  return (
    <div class={`board ${onPick ? "playable" : ""}`} role="group" aria-label="The board">
      {grid.map((cells, row) => (
        <div key={row}>
          {cells.map((piece, column) => {
            const name = cellName(row, column);
            const classes = ["cell", picked.includes(name) && "picked", hinted.includes(name) && "hinted"];
            return (
              <Cell
                key={column}
                class={classes.filter(Boolean).join(" ")}
                aria-label={onPick && label(row, column, piece)}
                onClick={() => onPick?.(name)}
              >
                {EMPTY.includes(piece) ? "" : piece}
              </Cell>
            );
          })}
        </div>
      ))}
    </div>
  );
}
