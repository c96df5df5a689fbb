// What the engine imports as `zugHost`; see `engine/src/host.rs`.
import type { Solution } from "../solution/solution.ts";
import { Mailbox } from "./mailbox.ts";
import { type Job, report } from "./messages.ts";

const MILLISECONDS_BETWEEN_REPORTS = 100;

export class Host {
  private mailbox: Mailbox | undefined;
  /** What Z3 has printed and the engine has not read, last line first. */
  private unread: string[] = [];
  private reportedAt = 0;

  constructor(
    private readonly job: Job,
    private readonly solution: Solution | undefined,
  ) {}

  now(): number {
    return performance.now();
  }

  progress(positions: number): void {
    if (this.now() - this.reportedAt > MILLISECONDS_BETWEEN_REPORTS) {
      this.reportedAt = this.now();
      report({ is: "progress", positions });
    }
  }

  activity(words: string): void {
    report({ is: "activity", words });
  }

  loadProofs(key: string): string | undefined {
    return this.job.proofs.get(key);
  }

  saveProofs(key: string, proofs: string): void {
    this.job.proofs.set(key, proofs);
    report({ is: "proofs", key, proofs });
  }

  /** Each session has a mailbox of its own, so that a late reply is never taken for that to a later question. */
  startZ3(): boolean {
    if (this.job.withZ3) {
      this.mailbox = Mailbox.empty();
      this.unread = [];
      report({ is: "z3-start", mailbox: this.mailbox.buffer });
    }
    return this.job.withZ3;
  }

  sendToZ3(commands: string): void {
    report({ is: "z3-commands", commands });
  }

  receiveFromZ3(milliseconds: number): string | undefined {
    if (this.unread.length === 0) {
      this.unread = this.mailbox?.take(milliseconds)?.trimEnd().split("\n").toReversed() ?? [];
    }
    return this.unread.pop();
  }

  isFunction(): boolean {
    return this.solution!.isFunction;
  }

  runSolution(input: string, cases: string, milliseconds: number, mostOutput: number): string[] {
    report({ is: "solution", input });
    const run = this.solution!.run(input, cases, milliseconds, mostOutput);
    report({ is: "solution", input: null });
    return run;
  }
}
