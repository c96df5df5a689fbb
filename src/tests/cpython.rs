//! Rules against CPython itself.

use super::{deep, idioms, seeds};
use crate::error::Result;
use crate::judge::run::Runner;
use crate::machine::Program;
use crate::rules::Rules;
use crate::solve::{Settings, Solvers};
use fastrand::Rng;
use std::sync::Arc;

/// Runs each snippet of a JSON list, and prints the list of what they print: `null` for an error, and `false` for a
/// snippet that is not Python.
const DRIVER: &str = "
import contextlib, io, json, sys
results = []
for snippet in json.load(open(sys.argv[1])):
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(snippet, {})
        results.append(printed.getvalue())
    except SyntaxError:
        results.append(False)
    except Exception:
        results.append(None)
print(json.dumps(results))
";

fn by_cpython(snippets: &[String]) -> Vec<serde_json::Value> {
    let whole = |snippet: &String| [idioms::IMPORTS, idioms::PRELUDE, snippet].concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &snippets.iter().map(whole).collect::<Vec<_>>()).unwrap();
    let run = std::process::Command::new("python3").args(["-c", DRIVER]).arg(file.path()).output().unwrap();
    serde_json::from_slice(&run.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&run.stderr)))
}

fn by_zug(snippet: &str, machine: fn(Arc<Rules>) -> Arc<Program>) -> Result<String> {
    let program = machine(Rules::parse("test.zug", &idioms::as_rules(snippet))?);
    Runner::new(Solvers::new(&program, &Settings::default())).answer_all("1")
}

#[test]
fn random_snippets_print_what_cpython_prints() {
    deep(|| {
        let snippets: Vec<String> = seeds(500).map(|seed| idioms::snippet(&mut Rng::with_seed(seed))).collect();
        let mut agreed = 0;
        let mut faults = Vec::new();
        for (at, (snippet, python)) in snippets.iter().zip(by_cpython(&snippets)).enumerate() {
            let zug = by_zug(snippet, if at % 8 == 0 { Program::new } else { Program::interpreted });
            match (python.as_str(), &zug) {
                (Some(right), Ok(printed)) if right == printed => agreed += 1,
                (None, Err(_)) => {}
                _ if python == false => {}
                _ => faults.push(format!(
                    "{}\nCPython: {python}\nzug: {:?}\n",
                    snippet.lines().skip(6).collect::<Vec<_>>().join("\n"),
                    zug.map_err(|error| error.message().to_string())
                )),
            }
        }
        assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
        assert!(agreed * 4 > snippets.len() * 3, "{agreed}");
    });
}

#[test]
fn where_rules_differ_from_python_they_say_so() {
    deep(|| {
        for (snippet, word) in [
            ("g = (e for e in [1, 2])\nprint(sum(g), sum(g))", "would be used up"),
            ("g = iter([1, 2])\nprint(next(g))", "written out in the call"),
            ("print({1: 2}.get(3))", "no `None`"),
            ("print({1: 2}.keys())", "would not print just the elements"),
            ("a, *b = 'xyz'\nprint(a, b)", "Python would give a list"),
            ("s = set()\nfor e in (e for e in [1, 1] if e not in s):\n    s.add(e)", "before the loop"),
            ("print('É'.lower())", "only ASCII"),
            ("print(f'{1:.2f}')", "no floats"),
            ("print(defaultdict(int))", "`dict(...)`"),
            ("print([{1: 2}] == [{1: 2}])", "only by itself"),
            ("d = {1: 2}\nfor k, v in d.items():\n    d[k + 1] = v", "changed its size"),
            ("print(math.sqrt(4))", "`isqrt(n)`"),
            ("print(math.inf)", "10**18"),
            ("import heapq", "`insort`"),
            ("f = lambda e: f(e)\nprint(f(1))", "cannot call itself"),
            ("print(weight(lambda e: e))", "a helper cannot take a function"),
            ("print(list(count()))", "has no end"),
            ("print(set([1]).append(2))", "gives no value"),
            ("s = set([1])\ns.append(2)", "takes `add`"),
            ("print('a'.strp())", "did you mean `strip`"),
            ("print(permutation([1]))", "did you mean `permutations`"),
        ] {
            let rules = Rules::parse("test.zug", &idioms::as_rules(snippet));
            let warnings = rules.iter().flat_map(|rules| &rules.warnings).map(|warning| warning.message.clone());
            let said: String =
                warnings.chain(by_zug(snippet, Program::interpreted).err().map(|error| error.to_string())).collect();
            assert!(said.contains(word), "{snippet}: {said}");
        }
    });
}
