import { JSONStringify } from "json-with-bigint";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAnswer } from "../engine/useAnswer.ts";
import type { Move, Solved } from "../engine/wire.ts";
import { Basis } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { position, query, type Subject } from "../subject.ts";
import { Pieces } from "./play/Pieces.tsx";

const MOST_MOVES = 400;
/** Long enough to see one's own move before the reply. */
const THINKING_MILLISECONDS = 450;
const PROSPECTS = { win: "You can win", lose: "You lose against best play", draw: "You can draw" };

function ending({ answer, over, player }: Solved, side: string, played: Move[]): string {
  if (answer.score === null) {
    const verdict = answer.winner === null ? "A draw" : answer.winner === side ? "You win" : "zug wins";
    return `${verdict}: ${over}.`;
  }
  // The answer is only of what is gained from here on.
  const gains = [...played, { player, gain: answer.score }];
  const lead = gains.reduce((sum, own) => sum + (own.player === side ? 1n : -1n) * BigInt(own.gain), 0n);
  if (lead === 0n) {
    return "A draw.";
  }
  return lead > 0n ? `You win by ${lead}.` : `zug wins by ${-lead}.`;
}

function Match(subject: Subject & { side: string }): JSX.Element {
  const { work, game, side } = subject;
  const [played, setPlayed] = useState<Move[]>([]);
  const [hintAt, setHintAt] = useState<Move[] | undefined>(undefined);
  const moves = played.map(({ name, choices, part }) => ({ name, choices: Object.entries(choices), part }));
  const setup = { ...position(subject), moves };
  const offered = useAnswer(query(work, "options", { most: MOST_MOVES }, setup));
  const now = offered.reply?.value;
  const isOver = now?.moves.length === 0 && now.is_complete;
  const isMine = now?.state.player === side && !isOver;
  const needsSolving = now && (!isMine || hintAt === played);
  const value = game.kinds.includes("score") ? "score" : undefined;
  const solved = useAnswer(needsSolving ? query(work, "solve", { value, winner_first: true }, setup) : undefined);
  const solution = solved.reply?.value;
  const best = solution?.best ?? undefined;

  useEffect(() => {
    if (!best || isMine) {
      return undefined;
    }
    const timer = setTimeout(() => setPlayed([...played, best]), THINKING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [best]);

  // The board stays, without its moves, until the next position is there.
  const lastShown = useRef(now);
  lastShown.current = now ?? lastShown.current;
  const shown = lastShown.current;
  const lastOwn = played.findLastIndex(({ player }) => player === side);
  const heading = useRef<HTMLHeadingElement>(null);
  const onMove = (move: Move) => {
    // The button that had the focus is about to go.
    heading.current?.focus({ preventScroll: true });
    setPlayed([...played, move]);
  };

  return (
    <>
      <h2 ref={heading} tabIndex={-1} aria-live="polite">
        {isOver ? solution && ending(solution, side, played) : isMine ? "Your move" : now ? "zug moves…" : "…"}
      </h2>
      <p class="heading">{shown?.state.words}</p>
      {shown && (
        <Pieces
          key={JSONStringify(shown.state)}
          state={shown.state}
          options={shown.moves}
          canMove={isMine}
          hint={isMine ? best : undefined}
          onMove={onMove}
        />
      )}
      {isMine && !now.is_complete && <p class="note">Only the first {MOST_MOVES} moves are offered.</p>}
      <p class="actions">
        <button disabled={!isMine} onClick={() => setHintAt(played)}>
          Hint
        </button>
        <button disabled={lastOwn < 0} onClick={() => setPlayed(played.slice(0, lastOwn))}>
          Undo
        </button>
        <button disabled={played.length === 0} onClick={() => setPlayed([])}>
          Start again
        </button>
      </p>
      <Status of={offered} />
      <Status of={solved} />
      {isMine && solution && best && (
        <p class="reason" role="status">
          {value ? `From here you can score ${solution.answer.score}` : PROSPECTS[solution.answer.outcome]}. The best
          move is{" "}
          <button onClick={() => onMove(best)}>
            <code>{best.description}</code>
          </button>
        </p>
      )}
      {solved.reply && (isMine || isOver || !best) && <Basis {...solved.reply} />}
      <ol class="line" aria-label="The moves so far" aria-live="polite">
        {played.map((move, at) => (
          <li key={at}>
            <span class="player">{move.player === side ? "You" : "zug"}</span> <code>{move.description}</code>
          </li>
        ))}
      </ol>
    </>
  );
}

export function PlayView(subject: Subject): JSX.Element {
  const { work, game } = subject;
  const setup = position(subject);
  const [chosen, setChosen] = useState<string | undefined>(undefined);
  const side = chosen ?? setup.turn ?? game.players[0];
  return (
    <>
      <label class="field side">
        You are
        <select value={side} onChange={(event) => setChosen(event.currentTarget.value)}>
          {game.players.map((player) => (
            <option key={player}>{player}</option>
          ))}
        </select>
      </label>
      <Match key={JSONStringify([work.rules, setup, side])} {...subject} side={side} />
    </>
  );
}
