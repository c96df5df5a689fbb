// A position to click on, and its moves as buttons.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Move, Option, State } from "../../engine/wire.ts";
import { Board } from "./Board.tsx";
import { changedCells, gridOfState, movesAtCells } from "./grid.ts";
import { heapNames, heapsOf, movesAtStick } from "./heaps.ts";
import { Sticks } from "./Sticks.tsx";

const BUTTONS_AT_FIRST = 24;

interface Props {
  state: State;
  options: Option[];
  canMove: boolean;
  hint: Move | undefined;
  onMove(move: Move): void;
}

export function Pieces({ state, options, canMove, hint, onMove }: Props): JSX.Element {
  const [picked, setPicked] = useState<string[]>([]);
  const [narrowed, setNarrowed] = useState<Option[]>([]);
  const [most, setMost] = useState(BUTTONS_AT_FIRST);
  const grid = gridOfState(state);
  const heaps = grid ? [] : heapsOf(state, heapNames(state, options));
  const atSticks = useMemo(
    () =>
      heaps.map(({ size }, heap) =>
        Array.from({ length: size }, (_, left) => movesAtStick(state, options, heap, left)),
      ),
    [state],
  );
  const offered = narrowed.length > 0 ? narrowed : options;
  const hinted = options.find(([move]) => move.label === hint?.label && move.part === hint.part);

  const choose = (meant: Option[]) => (meant.length === 1 ? onMove(meant[0]![0]) : setNarrowed(meant));
  const pickCell = (cell: string) => {
    if (!grid || !canMove) {
      return;
    }
    const attempts = picked.includes(cell) ? [] : [[...picked, cell], [cell]];
    const cells = attempts.find((own) => movesAtCells(grid, options, own).length > 0) ?? [];
    setPicked(cells);
    choose(cells.length > 0 ? movesAtCells(grid, options, cells) : []);
  };

  return (
    <>
      {grid && <Board grid={grid} picked={picked} hinted={hinted && changedCells(grid, hinted[1])} onPick={pickCell} />}
      {heaps.length > 0 && (
        <Sticks
          heaps={heaps}
          canLeave={(heap, left) => canMove && atSticks[heap]![left]!.length > 0}
          onPick={(heap, left) => choose(atSticks[heap]![left]!)}
        />
      )}
      {canMove && (
        <div class="actions moves" role="group" aria-label="Your moves">
          {narrowed.length > 0 && <span>Which of these?</span>}
          {offered.slice(0, most).map((option) => (
            <button
              key={option[0].description}
              class={option === hinted ? "hinted" : ""}
              title={option[0].description}
              onClick={() => onMove(option[0])}
            >
              <code>{option[0].label}</code>
            </button>
          ))}
          {offered.length > most && <button onClick={() => setMost(most * 10)}>More</button>}
          {narrowed.length > 0 && <button onClick={() => setNarrowed([])}>All moves</button>}
        </div>
      )}
    </>
  );
}
