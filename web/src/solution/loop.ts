// An event loop that runs to its end in one call, with promises of its own.
import Polyfill from "promise-polyfill";
import { Halt } from "./halt.ts";

/** The clock is read after so many rounds of loops and calls. */
const FUEL = 1000;

export const OwnPromise = Polyfill as unknown as PromiseConstructor;

type Task = () => void;
type Coroutine = Generator<unknown, unknown, unknown>;

/** What `await` yields, as against the values of an async generator. */
class Wait {
  constructor(readonly value: unknown) {}
}

export class Loop {
  private readonly deadline: number;
  private microtasks: Task[] = [];
  /** In the order in which they are due. Time only passes in name, so no timer is waited for. */
  private timers: { due: number; task: Task }[] = [];
  private time = 0;
  private ended: { error: unknown } | undefined;

  /** Only one runs at a time. */
  constructor(milliseconds: number) {
    this.deadline = performance.now() + milliseconds;
    Object.assign(Polyfill, {
      _immediateFn: (task: Task) => this.soon(task),
      _unhandledRejectionFn: (error: unknown) => this.end(error),
    });
  }

  /** The first end stands, whatever the solution does about it. */
  end(error: unknown): never {
    this.ended ??= { error };
    throw this.ended.error;
  }

  requireRunning(): void {
    if (this.ended) {
      throw this.ended.error;
    }
  }

  refuel(): number {
    this.requireRunning();
    return performance.now() < this.deadline ? FUEL : this.end(new Halt("hung"));
  }

  soon(task: Task): void {
    this.microtasks.push(task);
  }

  later(task: Task, milliseconds = 0): object {
    const timer = { due: this.time + milliseconds, task };
    this.timers.splice(this.timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return timer;
  }

  cancel(timer: object): void {
    this.timers = this.timers.filter((own) => own !== timer);
  }

  /** Until nothing is left to do. */
  run(): void {
    while (this.microtasks.length > 0 || this.timers.length > 0) {
      const timer = this.microtasks.length === 0 ? this.timers.shift() : undefined;
      this.time = timer?.due ?? this.time;
      for (const task of timer ? [timer.task] : this.microtasks.splice(0)) {
        task();
        this.requireRunning();
      }
    }
  }

  wait(value: unknown): Wait {
    if (value instanceof Promise) {
      this.end(Halt.unsupported("it waits for the browser"));
    }
    return new Wait(value);
  }

  resumed(value: unknown): unknown {
    return value;
  }

  /** Runs `coroutine` through its waits, up to a value that it yields or returns. */
  private advance(coroutine: Coroutine, first: () => IteratorResult<unknown>): Promise<IteratorResult<unknown>> {
    return new OwnPromise((resolve, reject) => {
      const step = (resume: () => IteratorResult<unknown>) => {
        try {
          const result = resume();
          if (!(result.value instanceof Wait)) {
            resolve(result);
            return;
          }
          OwnPromise.resolve(result.value.value).then(
            (value) => step(() => coroutine.next(value)),
            (error: unknown) => step(() => coroutine.throw(error)),
          );
        } catch (error) {
          reject(error);
        }
      };
      step(first);
    });
  }

  /** As an async function. */
  drive(coroutine: Coroutine): Promise<unknown> {
    return this.advance(coroutine, () => coroutine.next()).then(({ value }) => value);
  }

  /** As an async generator, whose calls take their turns. */
  generate(coroutine: Coroutine): AsyncIterableIterator<unknown> {
    let last: Promise<unknown> = OwnPromise.resolve();
    const queued = (resume: () => IteratorResult<unknown>) => {
      const result = last.then(() => this.advance(coroutine, resume));
      last = result.catch(() => {});
      return result;
    };
    const iterator: AsyncIterableIterator<unknown> = {
      next: (value?: unknown) => queued(() => coroutine.next(value)),
      return: (value?: unknown) => queued(() => coroutine.return(value)),
      [Symbol.asyncIterator]: () => iterator,
    };
    return iterator;
  }

  /** For `for await`: the promise of each next result, without end. */
  *steps(iterable: AsyncIterable<unknown> | Iterable<unknown>): Generator<unknown> {
    if (typeof iterable === "object" && Symbol.asyncIterator in iterable) {
      const iterator = iterable[Symbol.asyncIterator]();
      for (;;) {
        yield iterator.next();
      }
    }
    for (const item of iterable as Iterable<unknown>) {
      yield OwnPromise.resolve(item).then((value) => ({ value }));
    }
    yield { done: true };
  }
}
