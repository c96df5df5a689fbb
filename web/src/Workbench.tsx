import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Editor } from "./editor/Editor.tsx";
import { abandon } from "./engine/jobs.ts";
import { type Answer, useAnswer } from "./engine/useAnswer.ts";
import type { Description, Problem } from "./engine/wire.ts";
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
import type { Change } from "./work/desk.ts";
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

/** The values that were typed, and small ones for the rest; `undefined` until the search for those has an answer. */
function useValues(work: Work, game: Description | undefined): [Typed | undefined, Answer] {
  const variables = game?.variables ?? [];
  const typed = work.values.filter(([name, text]) => text.trim() && variables.some((own) => own.name === name));
  const lacksOne = variables.some((own) => !own.has_default && !typed.some(([name]) => name === own.name));
  const example = useAnswer(lacksOne ? query(work, "example", {}, setupOf(typed)) : undefined);
  // A view says for itself what is wrong with a value, and some need none.
  const isSettled = !lacksOne || example.reply || example.failure?.kind === "input";
  const found = (example.reply?.value ?? []).map(([name, value]): Typed[0] => [name, written(value)]);
  return [game && isSettled ? [...typed, ...found] : undefined, example];
}

export function Workbench({ work, change }: { work: Work; change: Change }): JSX.Element {
  const firstRules = useRef(work.rules);
  const described = useAnswer(query(work, "game", {}), work.rules === firstRules.current ? 0 : TYPING_PAUSE);
  const game = described.reply?.value;
  const [values, example] = useValues(work, game);
  const [runProblems, markProblems] = useState<Problem[] | undefined>(undefined);
  // The inputs stay where they are while the rules are half written.
  const lastGame = useRef(game);
  lastGame.current = game ?? lastGame.current;
  const Shown = VIEW_COMPONENTS[work.view];
  useEffect(() => abandon("rules"), [work.rules]);
  useEffect(() => abandon("position"), [work.values, work.turn]);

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
          Once you type, Tab indents; Escape and then Tab leaves. Ctrl+Space completes.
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
            {!values && <Status of={example} />}
            {game && values && <Shown work={work} game={game} values={values} change={change} />}
          </MarkProblems.Provider>
        </div>
      </section>
    </main>
  );
}
