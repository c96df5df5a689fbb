// Standard input as Node.js gives it: as a stream, and line by line.
import { Buffer } from "buffer";
import { EventEmitter } from "events";
import { type Loop, OwnPromise } from "./loop.ts";

export type Encoding = BufferEncoding | { encoding?: BufferEncoding | null } | null | undefined;

export function decoded(bytes: Buffer, options: Encoding): Buffer | string {
  const encoding = typeof options === "string" ? options : options?.encoding;
  return encoding ? bytes.toString(encoding) : bytes;
}

/** What `emitter` gives with each `event` from now on, until `last`. */
function iterate<T>(emitter: EventEmitter, event: string, last: string): AsyncIterableIterator<T> {
  const values: T[] = [];
  const waiting: (() => void)[] = [];
  let asked = 0;
  let isOver = false;
  emitter.on(event, (value: T) => {
    values.push(value);
    waiting.shift()?.();
  });
  emitter.on(last, () => {
    isOver = true;
    waiting.splice(0).forEach((answer) => answer());
  });
  const iterator: AsyncIterableIterator<T> = {
    next: () =>
      new OwnPromise((resolve) => {
        const at = asked++;
        const answer = () => resolve({ value: values[at], done: at >= values.length } as IteratorResult<T>);
        if (at < values.length || isOver) {
          answer();
        } else {
          waiting.push(answer);
        }
      }),
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}

export class Input {
  private unread: Buffer;

  constructor(text: string) {
    this.unread = Buffer.from(text);
  }

  get size(): number {
    return this.unread.length;
  }

  take(most = this.size): Buffer {
    const taken = this.unread.subarray(0, most) as Buffer;
    this.unread = this.unread.subarray(most) as Buffer;
    return taken;
  }

  /** As `readline()` of V8's shell. */
  takeLine(): string | undefined {
    const line = this.size > 0 ? this.take(this.unread.indexOf("\n") + 1 || this.size) : undefined;
    return line?.toString().replace(/\n$/, "");
  }
}

export class Stdin extends EventEmitter {
  readonly fd = 0;
  readonly isTTY = undefined;
  private isStarted = false;

  constructor(
    private readonly input: Input,
    private readonly loop: Loop,
    private encoding: Encoding = null,
  ) {
    super();
    this.on("newListener", (event: string) => (event === "data" || event === "readable") && this.resume());
  }

  setEncoding(encoding: BufferEncoding): this {
    this.encoding = encoding;
    return this;
  }

  read(most?: number): Buffer | string | null {
    return this.input.size > 0 ? decoded(this.input.take(most), this.encoding) : null;
  }

  resume(): this {
    if (!this.isStarted) {
      this.isStarted = true;
      this.loop.later(() => this.flow());
      this.loop.later(() => this.finish(), 1);
    }
    return this;
  }

  pause(): this {
    return this;
  }

  destroy(): this {
    return this;
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<Buffer | string> {
    return iterate(this, "data", "end");
  }

  private flow(): void {
    this.emit("readable");
    if (this.listenerCount("data") > 0 && this.input.size > 0) {
      this.emit("data", this.read());
    }
  }

  private finish(): void {
    this.emit("readable");
    this.emit("end");
    this.emit("close");
  }
}

/** What `readline.createInterface` gives. */
export class Lines extends EventEmitter {
  private asking: ((line: string) => void) | undefined;
  private isClosed = false;
  private promptText: string;

  constructor(
    input: Stdin,
    private readonly output: { write(text: string): unknown } | undefined,
    prompt = "> ",
  ) {
    super();
    this.promptText = prompt;
    input.on("data", (data: Buffer | string) => {
      for (const line of data.toString().replace(/\n$/, "").split("\n")) {
        this.give(line);
      }
    });
    input.on("end", () => this.close());
  }

  question(prompt: string, answer?: (line: string) => void): Promise<string> {
    this.output?.write(prompt);
    return new OwnPromise((resolve) => (this.asking = answer ?? resolve));
  }

  setPrompt(text: string): void {
    this.promptText = text;
  }

  prompt(): void {
    this.output?.write(this.promptText);
  }

  /** All the input has come by the first line, and Node.js too goes through what it has. */
  pause(): this {
    return this;
  }

  resume(): this {
    return this;
  }

  close(): void {
    if (!this.isClosed) {
      this.isClosed = true;
      this.emit("close");
    }
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    return iterate(this, "line", "close");
  }

  private give(line: string): void {
    const { asking } = this;
    this.asking = undefined;
    if (asking) {
      asking(line);
    } else {
      this.emit("line", line);
    }
  }
}
