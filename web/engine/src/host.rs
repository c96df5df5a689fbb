//! The clock, the proofs, Z3 and the solution under test, as `src/engine/host.ts` gives them.

use std::io;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use zug::host::{Clock, Ending, Request, Run, Smt, SmtSession, Solution, Storage};

#[wasm_bindgen(js_namespace = zugHost)]
extern "C" {
    pub fn progress(positions: f64);
    pub fn activity(words: &str);
    #[wasm_bindgen(js_name = now)]
    fn milliseconds() -> f64;
    #[wasm_bindgen(js_name = loadProofs)]
    fn load_proofs(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = saveProofs)]
    fn save_proofs(key: &str, proofs: &str);
    #[wasm_bindgen(js_name = startZ3)]
    fn start_z3() -> bool;
    #[wasm_bindgen(js_name = sendToZ3)]
    fn send_to_z3(commands: &str);
    #[wasm_bindgen(js_name = receiveFromZ3)]
    fn receive_from_z3(milliseconds: f64) -> Option<String>;
    #[wasm_bindgen(js_name = isFunction)]
    fn is_function() -> bool;
    /// How it has ended, its output, and what else there is to say.
    #[wasm_bindgen(js_name = runSolution)]
    fn run_solution(input: &str, cases: &str, milliseconds: f64, most_output: usize) -> Vec<String>;
}

pub struct Worker;

impl Clock for Worker {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1000.0)
    }
}

impl Storage for Worker {
    fn load(&self, key: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(load_proofs(key).map(String::into_bytes))
    }

    fn save(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        save_proofs(key, &String::from_utf8_lossy(bytes));
        Ok(())
    }
}

impl Smt for Worker {
    fn start(&self, _: usize) -> io::Result<Box<dyn SmtSession>> {
        if start_z3() { Ok(Box::new(Worker)) } else { Err(io::Error::other("it is not loaded in this page")) }
    }
}

impl SmtSession for Worker {
    fn send(&mut self, commands: &str) -> io::Result<()> {
        send_to_z3(commands);
        Ok(())
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Option<String>> {
        Ok(receive_from_z3(patience.as_secs_f64() * 1000.0))
    }
}

impl Solution for Worker {
    fn run(&mut self, request: Request) -> io::Result<Run> {
        let cases = serde_json::to_string(request.cases)?;
        let returned =
            run_solution(request.input, &cases, request.patience.as_secs_f64() * 1000.0, request.most_output);
        let [ending, output, errors] = <[String; 3]>::try_from(returned).unwrap_or_default();
        let ending = match &*ending {
            "success" => Ending::Success,
            "hung" => Ending::Hung,
            "flooded" => Ending::Flooded,
            "unsupported" => return Err(io::Error::other(errors)),
            _ => Ending::Failure(ending),
        };
        Ok(Run::new(ending, output, errors))
    }

    fn is_function(&self) -> bool {
        is_function()
    }
}
