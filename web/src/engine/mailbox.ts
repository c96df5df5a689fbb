const CAPACITY = 1 << 23;
const EMPTY = -1;

/** Carries one text at a time to a worker that is busy in WebAssembly, and so gets no messages. */
export class Mailbox {
  private readonly length: Int32Array;
  private readonly bytes: Uint8Array;

  constructor(readonly buffer: SharedArrayBuffer) {
    this.length = new Int32Array(buffer, 0, 1);
    this.bytes = new Uint8Array(buffer, Int32Array.BYTES_PER_ELEMENT);
  }

  static empty(): Mailbox {
    const mailbox = new Mailbox(new SharedArrayBuffer(CAPACITY));
    Atomics.store(mailbox.length, 0, EMPTY);
    return mailbox;
  }

  put(text: string): void {
    const bytes = new TextEncoder().encode(text).subarray(0, this.bytes.length);
    this.bytes.set(bytes);
    Atomics.store(this.length, 0, bytes.length);
    Atomics.notify(this.length, 0);
  }

  take(milliseconds: number): string | undefined {
    Atomics.wait(this.length, 0, EMPTY, milliseconds);
    const length = Atomics.exchange(this.length, 0, EMPTY);
    return length === EMPTY ? undefined : new TextDecoder().decode(this.bytes.slice(0, length));
  }
}
