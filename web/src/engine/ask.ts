// Puts queries to the engine, each in a worker of its own, so that any can be stopped by ending that.
import { JSONParse, JSONStringify } from "json-with-bigint";
import wasmUrl from "../../pkg/zug_engine_bg.wasm?url";
import type { Job, Report } from "./messages.ts";
import type { Asked, Failure, Query, Reply } from "./wire.ts";
import { Z3 } from "./z3.ts";

const MEMORY = 2 ** 30;
const SECONDS = 60;
/** Z3 is many times slower here. Discovery and checks stop by themselves, and would use up any time that they got. */
const OTHER_SECONDS: Partial<Record<Asked, number | null>> = { prove: 300, discover: null, check: null };
export const SOLUTION_SECONDS = 5;
const MOST_IDLE_WORKERS = 2;
/** WebAssembly never gives memory back, so a worker that has grown beyond this is ended. */
const MOST_IDLE_BYTES = 2 ** 29;

export interface Progress {
  positions?: number;
  activity?: string;
}

export class Failed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.text);
  }

  static of(kind: Failure["kind"], text: string): Failed {
    return new Failed({ kind, text, problems: [] });
  }
}

const compiled = WebAssembly.compileStreaming(fetch(wasmUrl));
const proofs = new Map<string, string>();
/** The last one is taken first, as it still has what it solved last. */
const idle: Worker[] = [newWorker()];

function newWorker(): Worker {
  return new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
}

function keepProofs(key: string, text: string): void {
  proofs.set(key, text);
  // They remember the law as unproved.
  idle.splice(0).forEach((worker) => worker.terminate());
}

type Replied = Extract<Report, { is: "reply" }>;

function run(worker: Worker, job: Job, z3: Z3 | undefined, signal: AbortSignal, tell: (progress: Progress) => void) {
  return new Promise<Replied>((resolve, reject) => {
    let watchdog: ReturnType<typeof setTimeout> | undefined;
    const crash = (why: string) => reject(Failed.of("internal", `The engine stopped (${why}). Nothing is lost.`));
    const hang = (input: string) =>
      reject(Failed.of("input", `The solution did not finish within ${SOLUTION_SECONDS} s on this input:\n${input}`));
    const onReport = ({ data: report }: MessageEvent<Report>) => {
      switch (report.is) {
        case "reply":
          return resolve(report);
        case "crash":
          return crash(report.why);
        case "progress":
          return tell({ positions: report.positions });
        case "activity":
          return tell({ activity: report.words });
        case "proofs":
          return keepProofs(report.key, report.proofs);
        case "z3-start":
          return z3?.startSession(report.mailbox);
        case "z3-commands":
          return z3?.send(report.commands).catch(console.warn);
        case "solution":
          clearTimeout(watchdog);
          if (report.input !== null) {
            watchdog = setTimeout(hang, SOLUTION_SECONDS * 1000, report.input);
          }
      }
    };
    worker.addEventListener("message", onReport, { signal });
    worker.addEventListener("error", (error) => crash(error.message ?? "it could not be loaded"), { signal });
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage(job, {});
  });
}

/** Throws `Failed` if there is no answer. */
export async function ask<A extends Asked>(
  query: Query<A>,
  signal: AbortSignal = new AbortController().signal,
  tell: (progress: Progress) => void = () => {},
): Promise<Reply<A>> {
  const { name, rules, setup, question, withZ3 = false, solution = "" } = query;
  const time = question.ask in OTHER_SECONDS ? OTHER_SECONDS[question.ask] : SECONDS;
  const request = JSONStringify({ setup: { time, memory: MEMORY, ...setup }, question });
  const job: Job = { module: await compiled, name, rules, request, proofs, withZ3, solution };
  signal.throwIfAborted();

  // A solution may have changed anything in its worker, and a game remembers whether it had Z3.
  const isShared = !withZ3 && !solution;
  const worker = (isShared ? idle.pop() : undefined) ?? newWorker();
  const z3 = withZ3 ? new Z3() : undefined;
  const finished = new AbortController();
  let isReusable = false;
  try {
    if (z3) {
      tell({ activity: "loading Z3" });
      await z3.load();
      signal.throwIfAborted();
      tell({ activity: "proving" });
    }
    const { json, bytes, memory } = await run(worker, job, z3, AbortSignal.any([signal, finished.signal]), tell);
    isReusable = isShared && memory <= MOST_IDLE_BYTES;
    const reply = JSONParse(json);
    if (reply.error) {
      throw new Failed(reply.error);
    }
    return { ...reply, bytes };
  } finally {
    finished.abort();
    z3?.release();
    if (isReusable && idle.length < MOST_IDLE_WORKERS) {
      idle.push(worker);
    } else {
      worker.terminate();
    }
  }
}
