import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { allowZ3, isZ3Allowed } from "../engine/isolation.ts";
import { useAnswer } from "../engine/useAnswer.ts";
import type { Kind, Language } from "../engine/wire.ts";
import { Copy } from "../parts/Copy.tsx";
import { Basis } from "../parts/marks.tsx";
import { Status } from "../parts/Status.tsx";
import { query, setupOf, type Subject } from "../subject.ts";
import { download } from "../work/files.ts";
import { fileName, type Work } from "../work/work.ts";

const LAW_KINDS: Kind[] = ["outcome", "grundy", "score"];
const LANGUAGES: Record<Language, { name: string; extension: string }> = {
  cpp: { name: "C++", extension: "cpp" },
  python: { name: "Python", extension: "py" },
  rust: { name: "Rust", extension: "rs" },
};

interface Proving {
  withZ3: boolean;
  onZ3(): void;
}

function ProveButton({ onZ3 }: Proving): JSX.Element {
  const [refusal, setRefusal] = useState("");
  const prove = () =>
    allowZ3().then(
      () => crossOriginIsolated && onZ3(),
      (error: Error) => setRefusal(error.message),
    );
  return (
    <>
      <p class="actions">
        <button class="primary" onClick={prove}>
          Prove it
        </button>
        <span class="heading">This fetches the prover Z3, of 35 MB, and may reload the page.</span>
      </p>
      {refusal && (
        <p class="failure" role="alert">
          {refusal}
        </p>
      )}
    </>
  );
}

function Program({ work, withZ3 }: { work: Work; withZ3: boolean }): JSX.Element {
  const [language, setLanguage] = useState<Language>("cpp");
  const emitted = useAnswer({ ...query(work, "discover", { emit: language }), withZ3 });
  const { program, certainty = null, remark } = emitted.reply?.value ?? {};
  return (
    <section aria-label="Program">
      <h3>A program to submit</h3>
      <p class="actions">
        <select
          aria-label="Language"
          value={language}
          onChange={(event) => setLanguage(event.currentTarget.value as Language)}
        >
          {Object.entries(LANGUAGES).map(([key, { name }]) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
        </select>
        {program && <Copy label="Copy the program" text={() => program} />}
        {program && (
          <button onClick={() => download(fileName(work, LANGUAGES[language].extension), program)}>Save</button>
        )}
      </p>
      <Status of={emitted} />
      {emitted.reply && !program && <p class="note">{remark}</p>}
      {program && (
        <pre class="code" tabIndex={0}>
          {program}
        </pre>
      )}
      {program && <Basis certainty={certainty} />}
    </section>
  );
}

function OwnLaws({ work, ...proving }: Subject & Proving): JSX.Element {
  const { withZ3 } = proving;
  const proofs = useAnswer(withZ3 ? { ...query(work, "prove", {}), withZ3 } : undefined);
  const isRefuted = proofs.reply?.value.some(({ verdict }) => verdict === "refuted");
  return (
    <>
      <section aria-label="Laws">
        <h3>The laws in these rules</h3>
        <p class="heading">Take them out to see zug find a law by itself.</p>
        {!withZ3 && <ProveButton {...proving} />}
        <Status of={proofs} />
        {proofs.reply?.value.map(({ verdict, text }) => (
          <pre key={text} class={verdict === "refuted" ? "failure" : "code"}>
            {text}
          </pre>
        ))}
      </section>
      {!proofs.isWorking && !isRefuted && <Program work={work} withZ3={false} />}
    </>
  );
}

function NewLaw({ work, game, change, ...proving }: Subject & Proving): JSX.Element {
  const { withZ3 } = proving;
  const [value, setValue] = useState<Kind | undefined>(undefined);
  const [hint, setHint] = useState("");
  const found = useAnswer({ ...query(work, "discover", { value, hints: hint.trim() ? [hint] : [] }), withZ3 });
  const { law, certainty = null, scope, remark } = found.reply?.value ?? {};
  const rules = `${work.rules.trimEnd()}\n\n${law?.trimEnd()}\n`;
  const notes = [scope && `proved for ${scope}`, (withZ3 || !law) && remark].filter((note) => typeof note === "string");
  return (
    <>
      <section aria-label="Laws">
        <h3>A law</h3>
        <p class="fields">
          <label class="field">
            For
            <select
              value={value ?? ""}
              onChange={(event) => setValue((event.currentTarget.value as Kind) || undefined)}
            >
              <option value="">what the game needs</option>
              {LAW_KINDS.filter((kind) => game.kinds.includes(kind)).map((kind) => (
                <option key={kind}>{kind}</option>
              ))}
            </select>
          </label>
          <label class="field">
            Hint
            <input placeholder="a term to try" onChange={(event) => setHint(event.currentTarget.value)} />
          </label>
        </p>
        <Status of={found} />
        {law && <pre class="code">{law}</pre>}
        {found.reply && !law && <p>No law was found.</p>}
        <Basis certainty={certainty} notes={notes} />
        {law && certainty !== "proved" && !withZ3 && <ProveButton {...proving} />}
        {law && <button onClick={() => change({ rules })}>Add it to the rules</button>}
      </section>
      {law && <Program work={{ ...work, rules }} withZ3={withZ3 && certainty === "proved"} />}
    </>
  );
}

function Period({ work, game, values }: Subject): JSX.Element {
  const params = values.filter(([name]) => game.variables.some((own) => own.name === name && own.is_param));
  const found = useAnswer(query(work, "period", {}, setupOf(params)));
  return (
    <section aria-label="Period">
      <h3>Its period</h3>
      <Status of={found} />
      {found.reply && <pre class="code">{found.reply.value.text}</pre>}
    </section>
  );
}

export function FormulaView(subject: Subject): JSX.Element {
  const { game } = subject;
  const [withZ3, setWithZ3] = useState(isZ3Allowed);
  const Laws = game.has_laws ? OwnLaws : NewLaw;
  const state = game.variables.filter(({ is_param }) => !is_param);
  const isOneHeap = state.length === 1 && state[0]!.kind === "int" && !state[0]!.has_default;
  return (
    <>
      <Laws {...subject} withZ3={withZ3} onZ3={() => setWithZ3(true)} />
      {isOneHeap && <Period {...subject} />}
    </>
  );
}
