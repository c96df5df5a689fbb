// An input for each variable, made from its type.
import type { JSX } from "preact";
import type { Variable } from "../engine/wire.ts";
import { retyped, type Subject } from "../subject.ts";
import { typedFor, withTyped } from "../work/work.ts";

interface FieldProps {
  variable: Variable;
  text: string;
  /** What stands in while it is empty. */
  standIn: string;
  onChange(text: string): void;
}

/** No `<input type="number">`, which knows neither `10**18` nor the list that makes a sum. */
function NumberField({ variable, text, standIn, onChange }: FieldProps): JSX.Element {
  const shown = text.trim() || standIn;
  const canStep = /^-?\d+$/.test(shown);
  const step = (by: bigint) => canStep && onChange(String(BigInt(shown) + by));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      event.preventDefault();
      step(event.key === "ArrowUp" ? 1n : -1n);
    }
  };
  return (
    <span class="stepper">
      <button tabIndex={-1} aria-label={`Lower ${variable.name}`} disabled={!canStep} onClick={() => step(-1n)}>
        −
      </button>
      <input
        id={`value-${variable.name}`}
        value={text}
        placeholder={standIn}
        size={Math.min(Math.max(shown.length, 3), 20)}
        autocomplete="off"
        onKeyDown={onKeyDown}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <button tabIndex={-1} aria-label={`Raise ${variable.name}`} disabled={!canStep} onClick={() => step(1n)}>
        +
      </button>
    </span>
  );
}

function Field(props: FieldProps): JSX.Element {
  const { variable, text, standIn, onChange } = props;
  const id = `value-${variable.name}`;
  switch (variable.kind) {
    case "int":
      return <NumberField {...props} />;
    case "bool":
      return (
        <select id={id} value={text} onChange={(event) => onChange(event.currentTarget.value)}>
          <option value="">({standIn})</option>
          <option>true</option>
          <option>false</option>
        </select>
      );
    default:
      return (
        <input
          id={id}
          value={text}
          placeholder={standIn}
          size={18}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      );
  }
}

export function Inputs({ work, game, values, change }: Subject): JSX.Element {
  const overriding = game.variables.filter(({ name, sources }) => sources[0] && typedFor(work.values, name)?.trim());
  return (
    <fieldset class="fields position">
      <legend>Position</legend>
      {game.variables.map((variable) => (
        <span class="field" key={variable.name}>
          <label for={`value-${variable.name}`}>
            <code>{variable.name}</code>
          </label>
          <Field
            variable={variable}
            text={typedFor(work.values, variable.name) ?? ""}
            standIn={typedFor(values, variable.name) ?? (variable.has_default ? "default" : "")}
            onChange={(text) => change({ values: retyped(game, work.values, variable.name, text) })}
          />
        </span>
      ))}
      <label class="field">
        To move
        <select
          value={game.players.includes(work.turn) ? work.turn : game.players[0]}
          onChange={(event) => change({ turn: event.currentTarget.value })}
        >
          {game.players.map((player) => (
            <option key={player}>{player}</option>
          ))}
        </select>
      </label>
      {overriding.map(({ name, sources }) => (
        <p class="note" key={name}>
          <code>{name}</code> is as typed, and does not follow from <code>{sources.join(", ")}</code>.{" "}
          <button onClick={() => change({ values: withTyped(work.values, name, "") })}>Clear {name}</button>
        </p>
      ))}
    </fieldset>
  );
}
