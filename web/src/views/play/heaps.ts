// Numbers as heaps of sticks, and which moves a click on a stick may mean.
import type { Option, State } from "../../engine/wire.ts";

const MOST_STICKS = 100;
const MOST_HEAPS = 30;

export interface Heap {
  name: string;
  size: number;
}

export function heapsOf({ parts }: State, names: string[]): Heap[] {
  return parts.flatMap((part) =>
    names.flatMap((name) => [part[name] ?? []].flat().map((size) => ({ name, size: Number(size) }))),
  );
}

function total(state: State, name: string): number {
  return heapsOf(state, [name]).reduce((sum, { size }) => sum + size, 0);
}

/** The variables that count something which moves take away or break up; none if the game is not of that kind. */
export function heapNames(state: State, options: Option[]): string[] {
  const isDrawable = (value: unknown) => typeof value === "number" && value >= 0 && value <= MOST_STICKS;
  const names = Object.keys(state.parts[0] ?? {})
    .filter((name) => state.parts.every((part) => [part[name]].flat().every(isDrawable)))
    .filter((name) => options.every(([, next]) => total(next, name) <= total(state, name)));
  const sizes = (own: State) => heapsOf(own, names).map(({ size }) => size);
  const changes = options.some(([, next]) => String(sizes(next)) !== String(sizes(state)));
  return changes && sizes(state).length <= MOST_HEAPS ? names : [];
}

/** What is left of `sizes` without `taken`; `undefined` unless it has them all. Empty heaps do not count. */
function without(sizes: number[], taken: number[]): number[] | undefined {
  const rest = sizes.filter(Boolean);
  for (const size of taken.filter(Boolean)) {
    const at = rest.indexOf(size);
    if (at < 0) {
      return undefined;
    }
    rest.splice(at, 1);
  }
  return rest;
}

/** The moves that leave `left` sticks of heap number `heap`. One alone is the move to make. */
export function movesAtStick(state: State, options: Option[], heap: number, left: number): Option[] {
  const names = heapNames(state, options);
  const sizes = (own: State) => heapsOf(own, names).map(({ size }) => size);
  const before = sizes(state);
  const wanted = before.with(heap, left);
  const inOrder = options.filter(([, next]) => String(sizes(next)) === String(wanted));
  if (inOrder.length > 0) {
    return inOrder;
  }
  // A bag sorts its heaps, and a split makes more of them.
  const isInPart = ([move]: Option) => state.parts.length !== before.length || move.part === heap;
  const inAnyOrder = options.filter((option) => isInPart(option) && without(sizes(option[1]), wanted));
  if (inAnyOrder.length > 0) {
    return inAnyOrder;
  }
  // Other heaps go down with this one.
  const dragging = options.filter(([, next]) => sizes(next).length === before.length && sizes(next)[heap] === left);
  const kept = ([, next]: Option) => sizes(next).reduce((sum, size) => sum + size, 0);
  return dragging.filter((option) => kept(option) === Math.max(...dragging.map(kept)));
}
