// Runs a test program that was built for wasm32-unknown-unknown. It is given no import, so it has no clock, thread or
// file. It cannot print either: a test that fails traps, and its message is read from the output that was captured.
const { readFileSync } = require("node:fs");

const program = new WebAssembly.Module(readFileSync(process.argv[2]));
const { main, memory } = new WebAssembly.Instance(program, {}).exports;
try {
  process.exitCode = main(0, 0);
  console.log(`The tests ended with the status ${process.exitCode}.`);
} catch (trap) {
  const bytes = Buffer.from(memory.buffer);
  for (let at = bytes.indexOf("panicked at "); at >= 0; at = bytes.indexOf("panicked at ", at + 1)) {
    const [message] = bytes.toString("utf8", at, at + 1000).split("\0");
    if (/^panicked at \S+\.rs:\d/.test(message)) {
      console.error(message);
    }
  }
  throw trap;
}
