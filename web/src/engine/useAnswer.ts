import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useRedraw } from "../parts/useRedraw.ts";
import { jobFor, keyOf, type Standing } from "./jobs.ts";
import { watchVerdicts } from "./verdicts.ts";
import type { Asked, Query } from "./wire.ts";

/** How a query stands. */
export interface Answer<A extends Asked = Asked> extends Standing<A> {
  query: Query<A> | undefined;
  isWorking: boolean;
  stop(): void;
  retry(): void;
}

export function isAnswered(query: Query): boolean {
  return jobFor(query).standing.reply !== undefined;
}

/**
 * Asks `query` once it has stayed the same for `delay` milliseconds. What is returned is always of this very query:
 * the work on an earlier one is ended. It goes on, though, if the component is merely put away.
 */
export function useAnswer<A extends Asked>(query: Query<A> | undefined, delay = 0): Answer<A> {
  const redraw = useRedraw();
  const key = query && keyOf(query);
  const job = useMemo(() => query && jobFor(query), [key]);
  const latest = useRef(job);
  latest.current = job;

  useLayoutEffect(() => watchVerdicts(redraw), []);
  useLayoutEffect(() => {
    job?.watch(redraw, delay);
    return () => job?.unwatch(redraw, latest.current === job);
  }, [job]);

  return {
    ...(job?.standing as Standing<A> | undefined),
    query,
    isWorking: job?.isWorking ?? false,
    stop: () => job?.stop(),
    retry: () => job?.start(),
  };
}
