import { JSONStringify } from "json-with-bigint";
import type { JSX } from "preact";
import { position, type Subject } from "../subject.ts";
import { useKept } from "../work/kept.ts";
import { Match } from "./play/Match.tsx";

export function PlayView(subject: Subject): JSX.Element {
  const { work, game } = subject;
  const start = position(subject);
  const [chosen, setChosen] = useKept("side", work.rules, "");
  const side = chosen || (start.turn ?? game.players[0]);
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
      <Match key={JSONStringify([work.rules, start, side])} work={work} game={game} start={start} side={side} />
    </>
  );
}
