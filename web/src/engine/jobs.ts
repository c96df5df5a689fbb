// Each query with how it stands. A job outlives the view that asked for it, so that coming back begins nothing again.
import { JSONStringify } from "json-with-bigint";
import { keep, recall } from "../work/kept.ts";
import { ask, Failed, type Progress } from "./ask.ts";
import { edition } from "./verdicts.ts";
import type { Asked, Failure, Query, Reply } from "./wire.ts";

/** Of the jobs that nobody watches: how many may go on, and how many are held, with how many bytes. */
const MOST_RUNNING = 3;
const MOST_HELD = 60;
const MOST_BYTES = 2 ** 26;
/** A reply that took longer is kept over a reload. */
const SLOW_MILLISECONDS = 2000;
/** These are about the rules as a whole, and are always kept. */
const OF_THE_RULES: Asked[] = ["discover", "prove", "check"];

export interface Standing<A extends Asked = Asked> {
  reply?: Reply<A>;
  failure?: Failure;
  progress?: Progress;
  isStopped?: boolean;
}

/** In the order in which they were last wanted. */
const jobs = new Map<string, Job>();

function mayUseLaws({ question }: Query): boolean {
  const lawless: Asked[] = ["game", "example", "extents", "scene", ...OF_THE_RULES];
  return !lawless.includes(question.ask) || "emit" in question;
}

/** All that a reply depends on. The page's own address changes with each release. */
export function keyOf(query: Query): string {
  return JSONStringify([import.meta.url, mayUseLaws(query) ? edition() : 0, query]);
}

function isOpen({ reply, failure, isStopped }: Standing): boolean {
  return !reply && !failure && !isStopped;
}

class Job {
  standing: Standing;
  readonly watchers = new Set<() => void>();
  private work: AbortController | undefined;

  constructor(
    private readonly key: string,
    readonly query: Query,
  ) {
    const reply = recall<Reply<Asked>>(key);
    this.standing = reply ? { reply: { ...reply, bytes: new Uint8Array() } } : {};
  }

  get isWorking(): boolean {
    return isOpen(this.standing);
  }

  get isRunning(): boolean {
    return this.isWorking && this.work !== undefined;
  }

  watch(watcher: () => void, delay: number): void {
    this.watchers.add(watcher);
    jobs.delete(this.key);
    jobs.set(this.key, this);
    if (this.isWorking && !this.work) {
      this.start(delay);
    }
  }

  /** With `mayReturn` the work goes on. */
  unwatch(watcher: () => void, mayReturn: boolean): void {
    this.watchers.delete(watcher);
    const isWorthHolding = this.standing.reply || (mayReturn && this.standing.failure?.kind !== "internal");
    if (this.watchers.size === 0 && !isWorthHolding) {
      this.drop();
    }
    prune();
  }

  start(delay = 0): void {
    this.work?.abort();
    this.work = new AbortController();
    const { signal } = this.work;
    this.update({});
    setTimeout(async () => {
      const standing = await this.run(signal);
      if (!signal.aborted) {
        this.update(standing);
      }
    }, delay);
  }

  stop(): void {
    this.work?.abort();
    this.update({ isStopped: true });
  }

  drop(): void {
    this.work?.abort();
    this.work = undefined;
    if (jobs.get(this.key) === this) {
      jobs.delete(this.key);
    }
  }

  private async run(signal: AbortSignal): Promise<Standing> {
    const started = performance.now();
    const tell = (more: Progress) =>
      signal.aborted || this.update({ progress: { ...this.standing.progress, ...more } });
    try {
      const reply = await ask(this.query, signal, tell);
      const isDear = OF_THE_RULES.includes(this.query.question.ask) || performance.now() - started > SLOW_MILLISECONDS;
      if (isDear && reply.bytes.length === 0) {
        keep(this.key, { ...reply, bytes: undefined });
      }
      return { reply };
    } catch (error) {
      return { failure: (error instanceof Failed ? error : Failed.of("internal", String(error))).failure };
    }
  }

  private update(standing: Standing): void {
    this.standing = standing;
    this.watchers.forEach((watcher) => watcher());
  }
}

/** It begins only when it is watched. */
export function jobFor(query: Query): Job {
  const key = keyOf(query);
  const job = jobs.get(key) ?? new Job(key, query);
  jobs.set(key, job);
  return job;
}

function unwatched(): Job[] {
  return [...jobs.values()].filter((job) => job.watchers.size === 0).toReversed();
}

function prune(): void {
  let [running, bytes] = [0, 0];
  unwatched().forEach((job, held) => {
    running += Number(job.isRunning);
    bytes += job.standing.reply?.bytes.length ?? 0;
    if (held >= MOST_HELD || bytes > MOST_BYTES || (job.isRunning && running > MOST_RUNNING)) {
      job.drop();
    }
  });
}

/** Ends the work for other views that a change of the rules, or only of the position, has made pointless. */
export function abandon(changed: "rules" | "position"): void {
  for (const job of unwatched()) {
    if (job.isRunning && (changed === "rules" || job.query.setup.values)) {
      job.drop();
    }
  }
}
