// Runs a test program that was built for wasm32-unknown-unknown. It is given no import, so it has no clock, thread or
// file. It cannot print either: a test that fails traps, and the trace names it.
const { readFileSync } = require("node:fs");

Error.stackTraceLimit = 40;
const program = new WebAssembly.Module(readFileSync(process.argv[2]));
const status = new WebAssembly.Instance(program, {}).exports.main(0, 0);
console.log(status === 0 ? "all tests passed" : `the tests ended with the status ${status}`);
process.exit(status);
