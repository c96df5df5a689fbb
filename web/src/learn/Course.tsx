import type { JSX } from "preact";
import { useKept } from "../work/kept.ts";
import type { Work } from "../work/work.ts";
import { LESSONS } from "./lessons.tsx";

export function Course({ onOpen }: { onOpen(work: Work): void }): JSX.Element {
  const [at, setAt] = useKept("course", "step", 0);
  const [done, setDone] = useKept<number[]>("course", "done", []);
  const { title, work, text, moral, Task } = LESSONS[at]!;
  const isDone = done.includes(at);
  return (
    <main class="course">
      <nav aria-label="Steps">
        {LESSONS.map((lesson, own) => (
          <button
            key={own}
            class={done.includes(own) ? "done" : ""}
            title={lesson.title}
            aria-label={`Step ${own + 1}: ${lesson.title}${done.includes(own) ? ", done" : ""}`}
            aria-current={own === at ? "step" : undefined}
            onClick={() => setAt(own)}
          >
            {done.includes(own) ? "✓" : own + 1}
          </button>
        ))}
      </nav>
      <article key={at}>
        <h2 class="title">
          {at + 1}. {title}
        </h2>
        <p>{text}</p>
        <Task work={work} onDone={() => isDone || setDone([...done, at])} />
        {isDone && <p class="reason moral">{moral}</p>}
        <p class="actions">
          {at + 1 < LESSONS.length && (
            <button class={isDone ? "primary" : ""} onClick={() => setAt(at + 1)}>
              {isDone ? "Next step" : "Skip this step"}
            </button>
          )}
          <button onClick={() => onOpen(work)}>Open this game in the playground</button>
        </p>
      </article>
    </main>
  );
}
