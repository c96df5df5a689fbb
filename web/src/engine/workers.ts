// The engine's code, and the workers that wait for a question.
import wasmUrl from "../../pkg/zug_engine_bg.wasm?url";
import { edition } from "./verdicts.ts";

const MOST_IDLE_WORKERS = 2;

let compiled: Promise<WebAssembly.Module> | undefined;
/** The last one is taken first, as it still has what it solved last, by the verdicts of its `edition`. */
let idle: { worker: Worker; edition: number }[] = [];

/** A download that has failed is tried again the next time. */
export function engineModule(): Promise<WebAssembly.Module> {
  compiled ??= WebAssembly.compileStreaming(fetch(wasmUrl)).catch((error: unknown) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

export function newWorker(): Worker {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", () => (idle = idle.filter((own) => own.worker !== worker)));
  return worker;
}

export function takeWorker(): Worker {
  for (let last = idle.pop(); last; last = idle.pop()) {
    if (last.edition === edition()) {
      return last.worker;
    }
    last.worker.terminate();
  }
  return newWorker();
}

/** `knows` is the edition of the verdicts that its last question began with. */
export function giveBack(worker: Worker, knows: number): void {
  if (idle.length < MOST_IDLE_WORKERS) {
    idle.push({ worker, edition: knows });
  } else {
    worker.terminate();
  }
}

// Both load while the page is drawn. The first question tells of a failure.
engineModule().catch(() => {});
giveBack(newWorker(), edition());
