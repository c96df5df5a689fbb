// Gives Node the functions of the JavaScript shells that Codeforces and Kattis run.
const fs = require("fs");

let lines;
let next = 0;

globalThis.readline = () => {
  lines ??= fs.readFileSync(0, "utf8").replace(/\n$/, "").split("\n");
  return lines[next++];
};
globalThis.write = globalThis.putstr = (...values) => void process.stdout.write(values.map(String).join(" "));
globalThis.print = (...values) => void process.stdout.write(values.map(String).join(" ") + "\n");
