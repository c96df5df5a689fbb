import { ask, initSync } from "../../pkg/zug_engine.js";
import { Host } from "./host.ts";
import { type Job, report } from "./messages.ts";

self.addEventListener("message", ({ data: job }: MessageEvent<Job>) => {
  try {
    Object.assign(globalThis, { zugHost: new Host(job) });
    const { memory } = initSync({ module: job.module });
    const answered = ask(job.name, job.rules, job.request);
    const { json, bytes } = answered as { json: string; bytes: Uint8Array<ArrayBuffer> };
    answered.free();
    report({ is: "reply", json, bytes, memory: memory.buffer.byteLength }, [bytes.buffer]);
  } catch (error) {
    report({ is: "crash", why: String(error) });
  }
});
