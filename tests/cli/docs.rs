//! Runs the examples in the README and the manual.
//!
//! A code block that starts with a comment `# NAME.zug` or `# NAME.py` is a file. In a `console` block, each `$ zug` or
//! `$ echo ... | zug` line is run, and must print the lines below it, where `...` stands for anything.

use crate::{Desk, ROOT, read};

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == text };
    text.strip_prefix(start)
        .is_some_and(|text| (0..=text.len()).filter_map(|at| text.get(at..)).any(|tail| matches(rest, tail)))
}

#[test]
fn the_examples_are_true() {
    let pages = std::fs::read_dir(format!("{ROOT}/docs"))
        .unwrap()
        .flatten()
        .map(|entry| format!("docs/{}", entry.file_name().display()));
    let mut examples = 0;
    for page in pages.filter(|page| page.ends_with(".md")).chain(["README.md".into()]) {
        let desk = Desk::with_z3();
        for (kind, block) in read(&page).split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            if let Some(name) = block
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|name| name.ends_with(".zug") || name.ends_with(".py"))
            {
                desk.file(name, block);
            }
            for (line, expected) in format!("\n{block}")
                .split("\n$ ")
                .skip(1)
                .filter(|_| kind == "console")
                .map(|example| example.split_once('\n').unwrap_or((example, "")))
            {
                let (input, line) =
                    line.strip_prefix("echo ").and_then(|line| line.split_once(" | ")).unwrap_or(("", line));
                let run = desk.feed(line.strip_prefix("zug ").unwrap(), input);
                assert!(
                    matches(expected.trim(), (run.out.clone() + &run.err).trim()),
                    "{page}: {line}\n{}{}",
                    run.out,
                    run.err
                );
                examples += 1;
            }
        }
    }
    assert!(examples > 15);
}
