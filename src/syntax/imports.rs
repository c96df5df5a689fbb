//! `import` lines. All that can be imported is built in, so they matter only where they give another name.

use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::tree::CHANGING_METHODS;
use crate::error::Diagnostic;

const MODULES: [&str; 8] = ["bisect", "builtins", "collections", "copy", "functools", "itertools", "math", "operator"];

fn advice_for(module: &str) -> String {
    match module {
        "heapq" => "keep a list in order with `insort`, and take its least with `pop(0)`".into(),
        "sys" | "os" | "io" => "the input is read by the `input:` block, and recursion needs no setting".into(),
        "typing" => "the types of a helper are inferred, so leave this line out".into(),
        "random" | "time" => "rules must give the same result each time".into(),
        "fractions" | "decimal" => "there are only integers: compare `a * d` with `b * c`".into(),
        _ => format!("the modules are {}", MODULES.join(", ")),
    }
}

impl Parser<'_> {
    pub fn is_import(&self) -> bool {
        self.is("import") || self.is("from") && self.text_ahead(2) == "import"
    }

    fn module(&mut self) -> Parsed<String> {
        let name = self.name()?;
        if !MODULES.contains(&&*name.text) {
            let error = Diagnostic::at(name.span, format!("there is no module `{}`", name.text));
            return self.fail(error.hint(advice_for(&name.text)));
        }
        Ok(name.text)
    }

    /// Whether an `as` follows, with another name for `meaning`.
    fn alias(&mut self, meaning: String) -> Parsed<bool> {
        let Some(alias) = self.after("as", Self::name)? else { return Ok(false) };
        self.aliases.insert(alias.text, meaning);
        Ok(true)
    }

    /// Whether the line gives another name to anything.
    pub fn import(&mut self) -> Parsed<bool> {
        if self.eat("import") {
            let aliased = self.separated(|parser| parser.module().and_then(|module| parser.alias(module)))?;
            return Ok(aliased.contains(&true));
        }
        self.advance();
        let module = self.module()?;
        self.advance();
        if self.eat("*") {
            return Ok(false);
        }
        let item = |parser: &mut Self| parser.name().and_then(|name| parser.alias(format!("{module}.{}", name.text)));
        let aliased = if self.eat("(") { self.until(")", item)? } else { self.separated(item)? };
        Ok(aliased.contains(&true))
    }

    /// The name that starts here, as `math.gcd` if it has a module. The cursor is left on its last word.
    pub fn qualified_name(&mut self, word: String) -> String {
        let name = self.aliases.get(&word).cloned().unwrap_or(word);
        let (".", Token::Word(member)) = (self.text_ahead(1), self.ahead(2)) else { return name };
        // A variable may have the name of a module, and then this is one of its methods.
        let is_method = CHANGING_METHODS.contains(&&**member) && member != "add"
            || ["copy", "count", "endswith", "find", "index", "join", "replace", "startswith"].contains(&&**member);
        let qualified = match (&*name, &**member) {
            ("chain" | "itertools.chain", "from_iterable") => "itertools.chain_from_iterable".into(),
            ("copy", "copy" | "deepcopy") if self.text_ahead(4) != ")" => format!("copy.{member}"),
            ("copy", _) => return name,
            ("dict", "fromkeys") => "builtins.dict_fromkeys".into(),
            ("itertools", "chain") if self.text_ahead(4) == "from_iterable" => {
                self.at += 2;
                "itertools.chain_from_iterable".into()
            }
            (module, _) if MODULES.contains(&module) && (!is_method || module == "itertools") => {
                format!("{module}.{member}")
            }
            _ => return name,
        };
        self.at += 2;
        qualified
    }
}
