// As much of Node.js and of V8's shell as programs for judges use to read and to print.

type Listener = (text?: string) => void;

/** The listeners to standard input, or to an interface of `readline`. */
class Stream {
  private readonly listeners: [event: string, listener: Listener][] = [];

  on(event: string, listener: Listener): this {
    this.listeners.push([event, listener]);
    return this;
  }

  emit(event: string, text?: string): void {
    for (const [own, listener] of this.listeners) {
      if (own === event) {
        listener(text);
      }
    }
  }

  resume(): void {}
  setEncoding(): void {}
  close(): void {}
}

/** Thrown by `process.exit`. */
class Exit extends Error {
  constructor(readonly status: number) {
    super(`exit status ${status}`);
  }
}

export function runProgram(source: string, input: string, output: string[]): void {
  const lines = input.replace(/\n$/, "").split("\n");
  const unread = lines.values();
  const stdin = new Stream();
  const reader = new Stream();
  const write = (text: unknown) => output.push(String(text));
  const print = (...values: unknown[]) => write(`${values.join(" ")}\n`);
  const modules = new Map<string, object>([
    ["fs", { readFileSync: () => input }],
    ["readline", { createInterface: () => reader }],
  ]);
  const globals = {
    require(name: string): object {
      const module = modules.get(name.replace(/^node:/, ""));
      if (!module) {
        throw new Error(`this page has the modules fs and readline, and not ${name}`);
      }
      return module;
    },
    process: {
      stdin,
      stdout: { write },
      exit(status = 0): never {
        throw new Exit(status);
      },
    },
    console: { log: print, error() {} },
    readline: () => unread.next().value,
    print,
    write,
  };
  try {
    // In a function of its own, the program may declare the same names.
    new Function(...Object.keys(globals), `(function () {${source}\n})();`)(...Object.values(globals));
    stdin.emit("data", input);
    stdin.emit("end");
    lines.forEach((line) => reader.emit("line", line));
    reader.emit("close");
  } catch (exception) {
    if (!(exception instanceof Exit && exception.status === 0)) {
      throw exception;
    }
  }
}
