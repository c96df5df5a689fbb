//! Lines of Python, C++ or Rust. In all three, every number is a 64-bit integer and text is a list of codes.

use crate::rules::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    Cpp,
    Rust,
}

pub struct Writer {
    pub language: Language,
    pub lines: Vec<String>,
    pub depth: usize,
    temporaries: usize,
}

impl Writer {
    pub fn new(language: Language) -> Self {
        Self { language, lines: Vec::new(), depth: usize::from(language == Language::Rust), temporaries: 0 }
    }

    /// The one for this language.
    pub fn pick<T>(&self, python: T, cpp: T, rust: T) -> T {
        match self.language {
            Language::Python => python,
            Language::Cpp => cpp,
            Language::Rust => rust,
        }
    }

    pub fn line(&mut self, text: &str) {
        self.lines.push(format!("{}{text}", "    ".repeat(self.depth)).trim_end().into());
    }

    pub fn statement(&mut self, text: &str) {
        self.line(&format!("{text}{}", self.pick("", ";", ";")));
    }

    pub fn open(&mut self, head: &str) {
        self.line(&format!("{head}{}", self.pick(":", " {", " {")));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        if self.language == Language::Python && self.lines.last().is_some_and(|line| line.ends_with(':')) {
            self.line("pass");
        }
        self.depth -= 1;
        if self.language != Language::Python {
            self.line("}");
        }
    }

    /// `keyword` is `if` or `while`.
    pub fn open_on(&mut self, keyword: &str, condition: &str) {
        self.open(&if self.language == Language::Cpp {
            format!("{keyword} ({condition})")
        } else {
            format!("{keyword} {condition}")
        });
    }

    pub fn otherwise(&mut self) {
        self.close();
        self.open("else");
    }

    /// Opens a loop from `from` to `to`, both included, and returns its counter.
    pub fn open_count(&mut self, from: &str, to: &str) -> String {
        let at = self.fresh();
        self.open(&self.pick(
            format!("for {at} in range({from}, {to} + 1)"),
            format!("for (ll {at} = {from}, last = {to}; {at} <= last; {at}++)"),
            format!("for {at} in ({from}) as i64..={to}"),
        ));
        at
    }

    pub fn fresh(&mut self) -> String {
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }

    pub fn ty(&self, ty: &Type) -> String {
        match ty.on_heap().then(|| self.ty(ty.word(0))) {
            None => self.pick("int", "ll", "i64").into(),
            Some(element) => {
                self.pick(format!("list[{element}]"), format!("List<{element}>"), format!("Vec<{element}>"))
            }
        }
    }

    pub fn list(&self, ty: &Type, items: &[String]) -> String {
        let (element, items) = (self.ty(ty.word(0)), items.join(", "));
        self.pick(
            format!("[{items}]"),
            format!("List<{element}>{{{items}}}"),
            format!("Vec::<{element}>::from([{items}])"),
        )
    }

    /// A value for a variable that has none yet.
    pub fn nothing(&self, ty: &Type) -> String {
        if ty.on_heap() { self.list(ty, &[]) } else { "0".into() }
    }

    pub fn declare(&mut self, name: &str, ty: &Type, value: &str) {
        let ty = self.ty(ty);
        self.statement(&self.pick(
            format!("{name} = {value}"),
            format!("{ty} {name} = {value}"),
            format!("let mut {name}: {ty} = {value}"),
        ));
    }

    pub fn temporary(&mut self, ty: &Type, value: &str) -> String {
        let name = self.fresh();
        self.declare(&name, ty, value);
        name
    }

    pub fn index(&self, list: &str, index: &str) -> String {
        if self.language == Language::Rust { format!("{list}[({index}) as usize]") } else { format!("{list}[{index}]") }
    }

    pub fn append(&mut self, list: &str, item: &str) {
        self.statement(&format!("{list}.{}({item})", self.pick("append", "push_back", "push")));
    }

    /// A value as an argument that is only read.
    pub fn lent(&self, value: &str, ty: &Type) -> String {
        format!("{}{value}", if ty.on_heap() { self.pick("", "", "&") } else { "" })
    }

    /// A value that is to be kept.
    pub fn owned(&self, value: &str, ty: &Type) -> String {
        format!("{value}{}", if ty.on_heap() && !value.ends_with(')') { self.pick("", "", ".clone()") } else { "" })
    }

    pub fn len(&self, list: &str) -> String {
        self.pick(format!("len({list})"), format!("z_len({list})"), format!("z_len(&{list})"))
    }

    /// Whether a number is not 0.
    pub fn holds(&self, number: &str) -> String {
        self.pick(number.into(), number.into(), format!("{number} != 0"))
    }

    /// Text stays text: all but plain characters are written as numbers.
    pub fn text(&self, text: &str) -> String {
        if text.chars().all(|c| c == '\n' || (' '..='~').contains(&c) && !"\\\"?".contains(c)) {
            return format!("z_text(\"{}\")", text.replace('\n', "\\n"));
        }
        let codes: Vec<String> = if self.language == Language::Cpp {
            text.bytes().map(|byte| (byte as i8).to_string()).collect()
        } else {
            text.chars().map(|c| (c as u32).to_string()).collect()
        };
        self.list(&Type::Text, &codes)
    }

    /// The parts of the prelude that `body` calls, directly or not.
    pub fn prelude(&self, body: &str) -> String {
        let prelude =
            self.pick(include_str!("prelude.py.txt"), include_str!("prelude.cpp.txt"), include_str!("prelude.rs.txt"));
        let sections: Vec<(&str, &str)> = prelude.split("## ").filter_map(|section| section.split_once('\n')).collect();
        let mut used = vec![0];
        while let Some(next) = (0..sections.len()).find(|at| {
            !used.contains(at)
                && used
                    .iter()
                    .map(|&own| sections[own].1)
                    .chain([body])
                    .any(|text| text.contains(&format!("{}(", sections[*at].0)))
        }) {
            used.push(next);
        }
        used.sort_unstable();
        used.iter().map(|&at| sections[at].1.trim()).collect::<Vec<_>>().join(self.pick("\n\n\n", "\n", "\n"))
    }
}
