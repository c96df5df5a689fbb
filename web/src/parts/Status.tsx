import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Progress } from "../engine/ask.ts";
import type { Answer } from "../engine/useAnswer.ts";
import type { Query } from "../engine/wire.ts";
import { MarkProblems } from "../subject.ts";
import { download } from "../work/files.ts";
import { failureText } from "./advice.ts";
import { nativeCommand } from "./command.ts";
import { Copy } from "./Copy.tsx";

function inWords({ activity, positions }: Progress = {}): string {
  const parts = [activity, positions ? `${positions.toLocaleString("en")} positions` : undefined].filter(Boolean);
  return parts.length > 0 ? `Working: ${parts.join("; ")}` : "Working…";
}

export function Natively({ query }: { query: Query }): JSX.Element {
  const command = nativeCommand(query);
  return (
    <>
      <p>
        The program <code>zug</code>, once installed, is many times as fast as this page, and may use all your memory:
      </p>
      <pre class="code">{command}</pre>
      <p class="actions">
        <Copy label="Copy the command" text={() => command} />
        <button onClick={() => download(query.name, query.rules)}>Download {query.name}</button>
      </p>
    </>
  );
}

/** All that there is to say while a query has no reply. `children` are what else may be done at a limit. */
export function Status({ of, children }: { of: Answer; children?: ComponentChildren }): JSX.Element | null {
  const { query, failure } = of;
  const markProblems = useContext(MarkProblems);
  useEffect(() => {
    if (!failure) {
      return undefined;
    }
    markProblems(failure.problems);
    return () => markProblems(undefined);
  }, [failure]);

  if (of.isWorking) {
    return (
      <p class="working" role="status">
        <span class="spinner" /> <span>{inWords(of.progress)}</span> <button onClick={of.stop}>Stop</button>
      </p>
    );
  }
  if (!query || of.reply) {
    return null;
  }
  if (failure && failure.kind !== "limit" && failure.kind !== "internal") {
    return (
      <pre class="failure" role="alert">
        {failureText(failure)}
      </pre>
    );
  }
  return (
    <div class="limit" role="alert">
      <p>
        <strong>{failure?.kind === "limit" ? "This is beyond the page's limits." : "Stopped."}</strong>
      </p>
      {failure && <pre>{failureText(failure)}</pre>}
      <p class="actions">
        <button onClick={of.retry}>Try again</button>
        {children}
      </p>
      {failure?.kind !== "internal" && <Natively query={query} />}
    </div>
  );
}
