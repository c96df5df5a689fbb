//! The built-in functions that are written as helpers, in `library.zug`. So every machine and analysis takes them.

use super::Type;
use super::checker::{Checker, Findings};
use super::ir::{Child, Expr, FunctionId, Stmt};
use crate::error::Diagnostic;
use crate::syntax::tree::{Declaration, DeclarationKind, Helper};
use crate::syntax::{self, Source, Span};
use std::collections::HashMap;
use std::mem::{replace, take};
use std::sync::LazyLock;

pub fn helpers() -> &'static HashMap<&'static str, &'static Helper> {
    static FILE: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
        syntax::parse(&Source::new("library.zug", include_str!("library.zug"))).expect("the library is well formed")
    });
    static HELPERS: LazyLock<HashMap<&str, &Helper>> = LazyLock::new(|| {
        let helper = |line: &'static Declaration| match &line.kind {
            DeclarationKind::Helper(helper) => Some((&*helper.name.text, helper)),
            _ => None,
        };
        FILE.iter().filter_map(helper).collect()
    });
    &HELPERS
}

fn relocate(item: Child<&mut Expr, &mut Stmt>, span: Span) {
    match item {
        Child::Expr(expr) => {
            expr.span = span;
            expr.children_mut(&mut |child| relocate(child, span));
        }
        Child::Stmt(stmt) => {
            if let Stmt::Change(change) = stmt {
                change.span = span;
            }
            stmt.children_mut(&mut |child| relocate(child, span));
        }
    }
}

impl Checker<'_> {
    /// A helper of the library for the call at `span`, where all that goes wrong in it is reported.
    pub fn library_instance(&mut self, helper: &Helper, types: Vec<Type>, span: Span) -> FunctionId {
        let first = self.functions.len();
        let function = self.apart_from_file(span, |checker| checker.instance(helper, types.clone(), Vec::new()));
        let mut is_misused = false;
        for (made, findings) in self.functions[first..].iter_mut().zip(&mut self.findings[first..]) {
            made.span = span;
            made.body.iter_mut().for_each(|stmt| relocate(Child::Stmt(stmt), span));
            is_misused |= !take(findings).errors.is_empty();
        }
        if is_misused {
            let name = &helper.name.text;
            let given: Vec<String> = types.iter().map(Type::to_string).collect();
            let wanted: Vec<&str> = helper.arguments.iter().map(|argument| &*argument.0.text).collect();
            let error = Diagnostic::at(span, format!("`{name}` cannot take ({})", given.join(", ")));
            let hint = format!("call it as `{name}({})`, where a board is a list of rows", wanted.join(", "));
            self.findings[function] = Findings { errors: vec![error.hint(hint)], ..Findings::default() };
        }
        function
    }

    /// Runs `check` with the library's names in place of the file's.
    fn apart_from_file<T>(&mut self, call: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let own_helpers = replace(&mut self.helpers, helpers().clone());
        let instances = replace(&mut self.instances, self.library_instances.remove(&call).unwrap_or_default());
        let checked_helpers = take(&mut self.checked_helpers);
        let helper_reads = take(&mut self.helper_reads);
        let state_places = take(&mut self.state_places);
        let global_names = take(&mut self.global_names);
        let declared = take(&mut self.declared);
        let players = take(&mut self.players);
        let counts = (take(&mut self.depth), take(&mut self.passes));
        let result = check(self);
        self.helpers = own_helpers;
        self.library_instances.insert(call, replace(&mut self.instances, instances));
        self.checked_helpers = checked_helpers;
        self.helper_reads = helper_reads;
        self.state_places = state_places;
        self.global_names = global_names;
        self.declared = declared;
        self.players = players;
        (self.depth, self.passes) = counts;
        result
    }
}
