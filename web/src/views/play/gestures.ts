// Which move some clicks mean. The engine says which spots stand for each.
import type { Gesture } from "../../engine/wire.ts";

export function gesturesAt(gestures: Gesture[], spots: number[]): Gesture[] {
  return gestures.filter(({ handles }) => spots.every((spot) => handles.includes(spot)));
}

/** The one move at `spots`; or, where each other one there does the same and more, the least. */
export function gestureMeant(gestures: Gesture[], spots: number[]): Gesture | undefined {
  const among = gesturesAt(gestures, spots);
  const isOneMove = (some: Gesture[]) => some.every(({ played }) => played === some[0]!.played);
  const least = among.filter(({ handles }) => gesturesAt(among, handles).length === among.length);
  return [among, least].find((some) => some.length > 0 && isOneMove(some))?.[0];
}

/** What is picked after a click on `spot`, and the move that it makes, if it makes one. */
export function clicked(gestures: Gesture[], picked: number[], spot: number): [picked: number[], made?: Gesture] {
  if (picked.includes(spot)) {
    return [[], gestureMeant(gestures, picked)];
  }
  const spots = [...picked, spot];
  // A click that does not go with the last ones is a change of mind, or a slip: it makes no move yet.
  return gesturesAt(gestures, spots).length > 0 ? [spots, gestureMeant(gestures, spots)] : [[spot]];
}
