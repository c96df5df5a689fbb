import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useAnswer } from "../engine/useAnswer.ts";
import type { Kind, Reply, Setup } from "../engine/wire.ts";
import { Basis, Mark } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { position, query, setupOf, type Subject } from "../subject.ts";
import { download } from "../work/files.ts";
import { fileName, type Typed, typedFor, withTyped, type Work } from "../work/work.ts";
import { HeatMap } from "./table/HeatMap.tsx";
import { rangeTexts, tableValues } from "./table/ranges.ts";
import { Rows } from "./table/Rows.tsx";
import { planeOf, Sheet } from "./table/sheet.ts";

const MOST_CELLS = 2 ** 24;
const TYPING_PAUSE = 120;

interface Props {
  work: Work;
  kind: Kind;
  setup: Setup;
  reply: Reply<"sheet">;
  onPick(values: Typed): void;
}

function SavePicture({ work, kind, setup }: Props): JSX.Element {
  const [format, setFormat] = useState<"png" | "svg" | undefined>(undefined);
  const drawn = useAnswer(format && query(work, "picture", { value: kind, format }, setup));
  useEffect(() => {
    if (drawn.reply) {
      download(fileName(work, format), drawn.reply.bytes);
      setFormat(undefined);
    }
  }, [drawn.reply]);
  const save = (wanted: "png" | "svg") => {
    setFormat(wanted);
    drawn.retry();
  };
  return (
    <>
      <p class="actions">
        <button onClick={() => save("png")}>Save PNG</button>
        <button onClick={() => save("svg")}>Save SVG</button>
      </p>
      <Status of={drawn} />
    </>
  );
}

function SheetView(props: Props): JSX.Element {
  const { kind, reply, onPick } = props;
  const sheet = useMemo(() => new Sheet(kind, reply), [reply]);
  const { axes } = sheet;
  const [wrap, setWrap] = useState(Math.max(20, 10 * Math.round(Math.sqrt(sheet.signs.length) / 10)));
  const [layer, setLayer] = useState(0);
  const plane = useMemo(() => planeOf(sheet, wrap, layer), [sheet, wrap, layer]);

  return (
    <>
      <HeatMap sheet={sheet} plane={plane} onPick={(index) => onPick(sheet.coordinates(index))} />
      <p class="legend">
        <span>
          <Mark outcome="win" /> the player to move wins
        </span>
        <span>
          <Mark outcome="lose" /> loses
        </span>
        <span>
          <Mark outcome="draw" /> draws
        </span>
        {axes.length > 1 && (
          <span>
            <code>{axes.at(-2)!.name}</code> goes down, <code>{axes.at(-1)!.name}</code> across
          </span>
        )}
        {axes.length === 1 && (
          <label class="field">
            Cells in a row
            <input
              type="number"
              min={1}
              value={wrap}
              onInput={({ currentTarget }) =>
                currentTarget.valueAsNumber >= 1 && setWrap(Math.floor(currentTarget.valueAsNumber))
              }
            />
          </label>
        )}
        {axes.length === 3 && (
          <label class="field">
            <code>{sheet.coordinates(plane.first)[0]!.join("=")}</code>
            <input
              type="range"
              max={axes[0]!.len - 1}
              value={layer}
              onInput={(event) => setLayer(event.currentTarget.valueAsNumber)}
            />
          </label>
        )}
      </p>
      <Basis {...reply} />
      <SavePicture {...props} />
    </>
  );
}

function Ranges(subject: Subject & { kind: Kind }): JSX.Element {
  const { work, game, values, kind, change } = subject;
  return (
    <fieldset class="fields">
      <legend>A range such as 0..20, or one value</legend>
      {rangeTexts(subject).map(([name, text]) => (
        <label class="field" key={name}>
          <code>{name}</code>
          <input
            aria-label={`Range of ${name}`}
            value={text}
            placeholder={typedFor(values, name)}
            size={8}
            autocomplete="off"
            onInput={(event) => change({ ranges: withTyped(work.ranges, name, event.currentTarget.value) })}
          />
        </label>
      ))}
      <label class="field">
        Show
        <select value={kind} onChange={(event) => change({ kind: event.currentTarget.value as Kind })}>
          {game.kinds.map((own) => (
            <option key={own}>{own}</option>
          ))}
        </select>
      </label>
    </fieldset>
  );
}

export function TableView(subject: Subject): JSX.Element {
  const { work, game, change } = subject;
  const kind = game.kinds.includes(work.kind) ? work.kind : "outcome";
  const given = tableValues(subject);
  const isText = (name: string) => game.variables.some((own) => own.name === name && own.kind === "text");
  const hasRange = given.some(([name, text]) => !isText(name) && /\d\s*\.\./.test(text));
  const setup = { ...position(subject), ...setupOf(given), reachable: !hasRange };
  const laidOut = useAnswer(
    hasRange ? query(work, "sheet", { value: kind, most: MOST_CELLS }, setup) : undefined,
    TYPING_PAUSE,
  );
  const onPick = (picked: Typed) => {
    const values = [...picked, ...given.filter(([name]) => typedFor(picked, name) === undefined)];
    change({ values, turn: typedFor(picked, "turn") ?? work.turn, view: "answer" });
  };
  const { reply } = laidOut;

  return (
    <>
      <Ranges {...subject} kind={kind} />
      <Status of={laidOut} />
      {reply?.value && <SheetView work={work} kind={kind} setup={setup} reply={reply} onPick={onPick} />}
      {(!hasRange || reply?.value === null) && <Rows work={work} kind={kind} setup={setup} onPick={onPick} />}
    </>
  );
}
