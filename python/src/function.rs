//! A Python function as the solution under test.

use crate::interrupt::{Hung, Interrupter};
use crate::question::Message;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;
use zug::Value;
use zug::host::{Ending, Request, Run, Solution};

/// A function may catch what interrupts it.
const BETWEEN_INTERRUPTS: Duration = Duration::from_millis(100);

/// The solver's side.
pub struct Function {
    outbox: Sender<Message>,
    interrupter: Arc<Interrupter>,
}

/// The caller's side: one run.
pub struct Call {
    cases: Vec<Vec<Value>>,
    interrupter: Arc<Interrupter>,
    reply: Sender<Run>,
}

fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::List(items) => to_list(py, items),
        Value::Text(text) => text.into_bound_py_any(py),
        other => other.to_string().into_bound_py_any(py),
    }
}

fn to_list<'py>(py: Python<'py>, items: &[Value]) -> PyResult<Bound<'py, PyAny>> {
    items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
}

impl Call {
    /// `function` takes all the cases, and returns the output and any traceback.
    pub fn make(self, function: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = function.py();
        let cases = self.cases.iter().map(|fields| to_list(py, fields)).collect::<PyResult<Vec<_>>>()?;
        let run = match self.interrupter.during(py, || function.call1((cases,))) {
            Ok(returned) => match returned.extract::<(String, Option<String>)>()? {
                (output, None) => Run::new(Ending::Success, output, String::new()),
                (output, Some(traceback)) => Run::new(Ending::Failure("an exception".into()), output, traceback),
            },
            Err(error) if error.is_instance_of::<Hung>(py) => Run::new(Ending::Hung, String::new(), String::new()),
            Err(error) => return Err(error),
        };
        _ = self.reply.send(run);
        Ok(())
    }
}

impl Function {
    pub fn of_this_thread(py: Python<'_>, outbox: Sender<Message>) -> PyResult<Self> {
        Ok(Self { outbox, interrupter: Arc::new(Interrupter::of_this_thread(py)?) })
    }
}

impl Solution for Function {
    fn run(&mut self, request: Request) -> io::Result<Run> {
        let (reply, replies) = channel();
        let call = Call { cases: request.cases.to_vec(), interrupter: self.interrupter.clone(), reply };
        self.outbox.send(Message::Call(call)).map_err(|_| io::ErrorKind::Interrupted)?;
        let mut patience = request.patience;
        loop {
            match replies.recv_timeout(patience) {
                Ok(run) => return Ok(run),
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Timeout) => self.interrupter.interrupt(),
            }
            patience = BETWEEN_INTERRUPTS;
        }
    }

    fn is_function(&self) -> bool {
        true
    }
}
