import { JSONStringify } from "json-with-bigint";
import { useEffect, useState } from "preact/hooks";
import { ask, Failed, type Progress } from "./ask.ts";
import type { Asked, Failure, Query, Reply } from "./wire.ts";

interface Standing<A extends Asked> {
  reply?: Reply<A>;
  failure?: Failure;
  progress?: Progress;
  isStopped?: boolean;
}

/** How a query stands. */
export interface Answer<A extends Asked = Asked> extends Standing<A> {
  query: Query<A> | undefined;
  isWorking: boolean;
  stop(): void;
  retry(): void;
}

function failureOf(error: unknown): Failure {
  return (error instanceof Failed ? error : Failed.of("internal", String(error))).failure;
}

/**
 * Asks `query` once it has stayed the same for `delay` milliseconds. What is returned is always of this very query:
 * the work on an earlier one is ended, and its result is dropped.
 */
export function useAnswer<A extends Asked>(query: Query<A> | undefined, delay = 0): Answer<A> {
  const [attempt, setAttempt] = useState(0);
  const key = query && `${attempt} ${JSONStringify(query)}`;
  const [latest, setLatest] = useState<Standing<A> & { key?: string }>({});
  const standing = latest.key === key ? latest : {};
  const isWorking = query !== undefined && !standing.reply && !standing.failure && !standing.isStopped;

  useEffect(() => {
    if (!query || !isWorking) {
      return undefined;
    }
    const work = new AbortController();
    const update = (next: Standing<A>) => work.signal.aborted || setLatest({ ...next, key });
    let progress: Progress = {};
    const tell = (more: Progress) => {
      progress = { ...progress, ...more };
      update({ progress });
    };
    const start = () =>
      ask(query, work.signal, tell).then(
        (reply) => update({ reply }),
        (error: unknown) => update({ failure: failureOf(error) }),
      );
    const timer = setTimeout(start, delay);
    return () => {
      clearTimeout(timer);
      work.abort();
    };
  }, [key, isWorking]);

  return {
    ...standing,
    query,
    isWorking,
    stop: () => setLatest({ key, isStopped: true }),
    retry: () => setAttempt(attempt + 1),
  };
}
