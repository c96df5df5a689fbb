// The guided path, for someone who has never met the subject.
import { EXAMPLES } from "../work/gallery.ts";
import { Colouring } from "./Colouring.tsx";
import { type Lesson, subtraction } from "./lesson.tsx";
import { AddGames, binaryTable, BreakSolution, Duel, FillGrundy, FindPeriod } from "./tasks.tsx";

const UNEVEN = [1, 3, 4];
const NIM = EXAMPLES.find(({ name }) => name === "nim")!;

const HASTY_TEXT = 'function solve(n) {\n  return n % 7 === 0 || n === 2 ? "Second" : "First";\n}';

function hasty(n: number): string {
  return n % 7 === 0 || n === 2 ? "Second" : "First";
}

export const LESSONS: Lesson[] = [
  {
    title: "Colour a graph",
    work: subtraction([1, 2], { values: [["n", "6"]], view: "graph" }),
    text: (
      <>
        Two players take turns. A move takes 1 or 2 sticks from a heap of <code>n</code>, and whoever cannot move loses.
        Each circle is a position, and each arrow a move. Click each circle until it says whether the player to move{" "}
        <b>wins (W)</b> or <b>loses (L)</b> there, if both play well. Start at the right, where no move is left.
      </>
    ),
    moral: (
      <>A position wins if some move leads to one that loses, and loses if none does. That solves any such game.</>
    ),
    Task: Colouring,
  },
  {
    title: "See a period",
    work: subtraction(UNEVEN, { ranges: [["n", "0..41"]], view: "table" }),
    text: (
      <>
        Now a move takes 1, 3 or 4 sticks, and zug has coloured the heaps for you. The colours repeat. Change how many
        are in a row until the losses stand under each other. After how many heaps does the pattern begin again?
      </>
    ),
    moral: <>With the period you know any heap: a million leaves 1 when divided by 7, so it wins, as 1 does.</>,
    Task: FindPeriod,
  },
  {
    title: "Beat the computer",
    work: subtraction([1, 2], { values: [["n", "10"]], view: "play" }),
    text: (
      <>
        Back to taking 1 or 2, where 0, 3 and 6 lose. You start, and zug never makes a mistake. Click a stick to take it
        with those after it. Take the last one, and you win.
      </>
    ),
    moral: <>A strategy is just that: always hand your opponent a losing position, here a multiple of 3.</>,
    Task: (exercise) => <Duel {...exercise} winner={0} />,
  },
  {
    title: "Lose to it",
    work: subtraction([1, 2], { values: [["n", "9"]], view: "play" }),
    text: <>The same game from 9, and you start again. Try your best, to the end, and watch how zug replies.</>,
    moral: <>It made each pair of moves add up to 3. From a losing position no cleverness helps.</>,
    Task: (exercise) => <Duel {...exercise} winner={1} />,
  },
  {
    title: "Meet Grundy values",
    work: subtraction(UNEVEN, { values: [["n", "7"]], ranges: [["n", "0..7"]], kind: "grundy", view: "table" }),
    text: (
      <>
        A number says more than a colour. The <b>Grundy value</b> of a position is the least of 0, 1, 2, … that none of
        its moves reaches: with moves to the values 0 and 2, it is 1. Fill them in from the top, for taking 1, 3 or 4.
      </>
    ),
    moral: <>The value 0 means that no move reaches a 0: these are the losing positions. The others matter next.</>,
    Task: FillGrundy,
  },
  {
    title: "Add two games",
    work: subtraction(UNEVEN, { values: [["n", "4, 6"]], ranges: [["n", "0..11"]] }),
    text: (
      <>
        Put two heaps side by side; a move is made in just one. That is the <b>sum</b> of two games. Here are the Grundy
        values for taking 1, 3 or 4. The first heap has 4 sticks. Find a second, of another size, so that whoever starts
        loses.
      </>
    ),
    moral: <>Equal values cancel: whatever a move does to one heap's value, the reply makes the two equal again.</>,
    Task: AddGames,
  },
  {
    title: "Win at Nim by xor",
    work: { ...NIM, values: [["heaps", "3, 5, 7"]], view: "play" },
    text: (
      <>
        In Nim you take as many as you like from one heap, so a heap's Grundy value is its size. The value of a sum is
        the <b>xor</b> of its parts: write them in binary, and put a 1 under each column that has an odd number of ones.
        Always leave an xor of 0, and you win.
      </>
    ),
    moral: <>That is the Sprague–Grundy theorem: any sum of such games is Nim, with Grundy values for its heaps.</>,
    Task: (exercise) => <Duel {...exercise} winner={0} aside={binaryTable} />,
  },
  {
    title: "Break a wrong solution",
    work: subtraction(UNEVEN, { solution: HASTY_TEXT, view: "judge" }),
    text: (
      <>
        Someone looked at the first few heaps of the game with 1, 3 or 4, and wrote this to name the winner. It passes
        their tests. Find a heap on which it is wrong.
      </>
    ),
    moral: <>A pattern is a guess until it is proved. The Judge view finds such inputs, and Formula proves patterns.</>,
    Task: (exercise) => <BreakSolution {...exercise} solution={hasty} />,
  },
];
