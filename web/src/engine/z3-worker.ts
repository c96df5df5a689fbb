// Z3 in WebAssembly. It answers each message with what it has printed.

export type Z3Request = { load: string } | { commands: string; isNewSession: boolean };

interface Emscripten {
  _Z3_mk_config(): number;
  _Z3_mk_context(config: number): number;
  _Z3_del_context(context: number): void;
  _set_noop_error_handler(context: number): void;
  async_call(start: () => void): Promise<string>;
  _async_Z3_eval_smtlib2_string(context: number, commands: number): void;
  _malloc(bytes: number): number;
  _free(address: number): void;
  HEAPU8: Uint8Array;
}

let z3: Emscripten;
let config: number;
let context = 0;

async function load(base: string): Promise<void> {
  const url = new URL("z3-built.js", base).href;
  const response = await fetch(url);
  // It is a classic script, which a module cannot import.
  const init = new Function(`${await response.text()}\nreturn initZ3;`)();
  z3 = await init({ locateFile: (file: string) => new URL(file, base).href, mainScriptUrlOrBlob: url });
  config = z3._Z3_mk_config();
}

async function evaluate(commands: string, isNewSession: boolean): Promise<string> {
  if (isNewSession) {
    if (context) {
      z3._Z3_del_context(context);
    }
    context = z3._Z3_mk_context(config);
    z3._set_noop_error_handler(context);
  }
  // The package's own wrapper puts the text on the stack, where it may be overwritten before the thread has read it.
  const bytes = new TextEncoder().encode(`${commands}\0`);
  const address = z3._malloc(bytes.length);
  z3.HEAPU8.set(bytes, address);
  try {
    // On a thread of its own, since a timeout needs another one, which only an idle worker can start.
    return await z3.async_call(() => z3._async_Z3_eval_smtlib2_string(context, address));
  } finally {
    z3._free(address);
  }
}

self.addEventListener("message", ({ data }: MessageEvent<Z3Request>) => {
  const done = "load" in data ? load(data.load) : evaluate(data.commands, data.isNewSession);
  done.then((printed) => self.postMessage(printed ?? "", {}), reportError);
});
