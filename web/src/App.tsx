import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Editor } from "./editor/Editor.tsx";
import { useAnswer } from "./engine/useAnswer.ts";
import type { Description, Problem } from "./engine/wire.ts";
import { Header } from "./parts/Header.tsx";
import { Inputs } from "./parts/Inputs.tsx";
import { Status } from "./parts/Status.tsx";
import { Tabs } from "./parts/Tabs.tsx";
import { MarkProblems, query, setupOf, type Subject, written } from "./subject.ts";
import { AnswerView } from "./views/AnswerView.tsx";
import { FormulaView } from "./views/FormulaView.tsx";
import { GraphView } from "./views/GraphView.tsx";
import { JudgeView } from "./views/JudgeView.tsx";
import { PlayView } from "./views/PlayView.tsx";
import { TableView } from "./views/TableView.tsx";
import { type Desk, useWork } from "./work/useWork.ts";
import type { Typed, View, Work } from "./work/work.ts";

const TYPING_PAUSE = 200;

const VIEW_COMPONENTS: Record<View, (subject: Subject) => JSX.Element> = {
  answer: AnswerView,
  table: TableView,
  graph: GraphView,
  play: PlayView,
  formula: FormulaView,
  judge: JudgeView,
};

/** The values that were typed, and small ones for the rest; `undefined` while those are looked for. */
function useValues(work: Work, game: Description | undefined): Typed | undefined {
  const variables = game?.variables ?? [];
  const typed = work.values.filter(([name, text]) => text.trim() && variables.some((own) => own.name === name));
  const lacksOne = variables.some((own) => !own.has_default && !typed.some(([name]) => name === own.name));
  const example = useAnswer(lacksOne ? query(work, "example", {}, setupOf(typed)) : undefined);
  if (!game || example.isWorking) {
    return undefined;
  }
  return [...typed, ...(example.reply?.value ?? []).map(([name, value]): Typed[0] => [name, written(value)])];
}

function Workbench({ work, change }: Desk): JSX.Element {
  const firstRules = useRef(work.rules);
  const described = useAnswer(query(work, "game", {}), work.rules === firstRules.current ? 0 : TYPING_PAUSE);
  const game = described.reply?.value;
  const values = useValues(work, game);
  const [runProblems, markProblems] = useState<Problem[] | undefined>(undefined);
  // The inputs stay where they are while the rules are half written.
  const lastGame = useRef(game);
  lastGame.current = game ?? lastGame.current;
  const Shown = VIEW_COMPONENTS[work.view];

  return (
    <main>
      <section class="rules" aria-label="The game">
        <Editor
          text={work.rules}
          errors={game ? runProblems : described.failure?.problems}
          warnings={game?.problems}
          onChange={(rules) => change({ rules })}
        />
        <p id="editor-keys" class="keys">
          Tab indents; Escape and then Tab leaves the editor. Ctrl+Space completes.
        </p>
        {lastGame.current && <Inputs work={work} game={lastGame.current} values={values ?? []} change={change} />}
      </section>
      <section class="results" aria-label="Results">
        <Tabs view={work.view} onChange={(view) => change({ view })} />
        <div id="view" class="view" role="tabpanel" aria-labelledby={`tab-${work.view}`}>
          <Status of={described} />
          {game?.problems.map(({ place, message }) => (
            <p class="note" key={`${place?.line} ${message}`}>
              Warning{place && `, line ${place.line}`}: {message}
            </p>
          ))}
          <MarkProblems.Provider value={markProblems}>
            {game && values && <Shown work={work} game={game} values={values} change={change} />}
          </MarkProblems.Provider>
        </div>
      </section>
    </main>
  );
}

export function App(): JSX.Element {
  const [warning, warn] = useState("");
  const desk = useWork(warn);
  return (
    <>
      <Header desk={desk} warn={warn} />
      {warning && (
        <p class="banner" role="alert">
          {warning} <button onClick={() => warn("")}>Dismiss</button>
        </p>
      )}
      <Workbench key={desk.opened} {...desk} />
    </>
  );
}
