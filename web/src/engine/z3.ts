import { Mailbox } from "./mailbox.ts";
import type { Z3Request } from "./z3-worker.ts";

/** One worker with Z3 in it, which does one thing at a time. */
class Instance {
  private readonly worker = new Worker(new URL("./z3-worker.ts", import.meta.url), { type: "module" });
  readonly loaded = this.send({ load: document.baseURI });

  send(request: Z3Request): Promise<string> {
    return new Promise((resolve, reject) => {
      const answered = new AbortController();
      const { signal } = answered;
      const onMessage = ({ data }: MessageEvent<string>) => {
        answered.abort();
        resolve(data);
      };
      this.worker.addEventListener("message", onMessage, { signal });
      this.worker.addEventListener("error", (error) => reject(new Error(`Z3: ${error.message}`)), { signal });
      this.worker.postMessage(request, {});
    });
  }

  end(): void {
    this.worker.terminate();
  }
}

/** Loading takes seconds, so a Z3 that is not in the middle of a question is kept for the next job. */
let spare: Instance | undefined;

/** Z3 for one job of the engine. */
export class Z3 {
  private instance = spare ?? new Instance();
  private mailbox: Mailbox | undefined;
  private isNewSession = true;
  private isBusy = false;

  constructor() {
    spare = undefined;
  }

  async load(): Promise<void> {
    this.isBusy = true;
    await this.instance.loaded;
    this.isBusy = false;
  }

  startSession(buffer: SharedArrayBuffer): void {
    if (this.isBusy) {
      this.instance.end();
      this.instance = new Instance();
      this.isBusy = false;
    }
    this.mailbox = new Mailbox(buffer);
    this.isNewSession = true;
  }

  /** If Z3 fails, no reply comes, and the engine takes the question for undecided. */
  async send(commands: string): Promise<void> {
    const { instance, mailbox, isNewSession } = this;
    this.isNewSession = false;
    this.isBusy = true;
    await instance.loaded;
    const printed = await instance.send({ commands, isNewSession });
    this.isBusy = false;
    mailbox?.put(printed);
  }

  release(): void {
    if (this.isBusy || spare) {
      this.instance.end();
    } else {
      spare = this.instance;
    }
  }
}
