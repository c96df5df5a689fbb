import { ask, initSync } from "../../pkg/zug_engine.js";
import { Halt } from "../solution/halt.ts";
import { Host } from "./host.ts";
import { type Job, report } from "./messages.ts";

async function answer(job: Job): Promise<void> {
  const solution = job.solution ? new (await import("../solution/solution.ts")).Solution(job.solution) : undefined;
  Object.assign(globalThis, { zugHost: new Host(job, solution) });
  const { memory } = initSync({ module: job.module });
  const answered = ask(job.name, job.rules, job.request);
  const { json, bytes } = answered as { json: string; bytes: Uint8Array<ArrayBuffer> };
  answered.free();
  report({ is: "reply", json, bytes, memory: memory.buffer.byteLength }, [bytes.buffer]);
}

self.addEventListener("message", ({ data }: MessageEvent<Job>) => {
  answer(data).catch((error: unknown) => {
    report(error instanceof Halt ? { is: "refusal", why: error.message } : { is: "crash", why: String(error) });
  });
});
