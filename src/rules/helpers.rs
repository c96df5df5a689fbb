//! Calls of the file's own helpers. Each is checked once for each combination of argument types, and takes the
//! state variables that it reads as further arguments.

use super::Type;
use super::checker::{Checked, Checker, Context, advise, error};
use super::ir::{Expr, FunctionId, Node, Op, Stmt};
use crate::error::{Diagnostic, counted};
use crate::syntax::Span;
use crate::syntax::tree::{self, ExprKind};
use std::collections::{BTreeSet, HashMap};

/// By the helper's name, the types of its arguments, and the state variables that it is given.
pub type Instances = HashMap<(String, Vec<Type>, Vec<(usize, Type)>), FunctionId>;

impl<'a> Checker<'a> {
    /// Fills in `helper_reads`: what each helper reads is handed on to its callers, until nothing is new to any.
    pub fn find_helper_reads(&mut self) {
        let mut callers: HashMap<&str, Vec<&'a str>> = HashMap::new();
        let mut news: Vec<(&'a str, usize)> = Vec::new();
        for (&name, &helper) in &self.helpers {
            let is_argument = |read: &str| helper.arguments.iter().any(|argument| argument.0.text == read);
            for stmt in &helper.body {
                stmt.walk_exprs(&mut |expr| match &expr.kind {
                    ExprKind::Name(read) if !is_argument(read) => match self.state_index(read) {
                        Some(index) => news.push((name, index)),
                        // It may be a helper that is passed, as in `key=weight`.
                        None => callers.entry(read).or_default().push(name),
                    },
                    ExprKind::Call(callee, _) => callers.entry(&callee.text).or_default().push(name),
                    _ => {}
                });
            }
        }
        while let Some((helper, index)) = news.pop() {
            if self.helper_reads.entry(helper).or_default().insert(index) {
                news.extend(callers.get(helper).into_iter().flatten().map(|&caller| (caller, index)));
            }
        }
    }

    /// The state variables, and `turn`, that `root` or the helpers it calls may read.
    pub fn state_read_by(&self, root: &tree::Expr) -> BTreeSet<usize> {
        let mut read = BTreeSet::new();
        root.walk(&mut |expr| match &expr.kind {
            ExprKind::Name(name) if self.declared.contains_key(&**name) || name == "turn" => {
                read.extend(self.state_index(name))
            }
            ExprKind::Name(name) => read.extend(self.helper_reads.get(&**name).into_iter().flatten()),
            ExprKind::Call(name, _) => read.extend(self.helper_reads.get(&*name.text).into_iter().flatten()),
            _ => {}
        });
        read
    }

    /// The value of each argument of a call. A starred one, if it is the last, gives as many as it has.
    pub fn helper_arguments(
        &mut self,
        helper: &tree::Helper,
        given: &tree::Arguments,
        span: Span,
    ) -> Checked<Vec<Expr>> {
        let name = &helper.name.text;
        if let Some((tree::Expr { kind: ExprKind::Star(rest), .. }, first)) = given.plain.split_last() {
            let is_named = |own: &tree::Name| given.named.iter().any(|named| named.0.text == own.text);
            let open = helper.arguments.iter().skip(first.len()).take_while(|(own, _)| !is_named(own));
            let mut plain = first.iter().map(|argument| self.worked_out(argument)).collect::<Checked<Vec<_>>>()?;
            plain.extend(
                self.spread_with_defaults(rest, &open.map(|(_, default)| default.as_ref()).collect::<Vec<_>>())?,
            );
            return self.helper_arguments(helper, &tree::Arguments { plain, named: given.named.clone() }, span);
        }
        let miscount = || format!("`{name}` takes {}", counted(helper.arguments.len(), "argument"));
        if given.plain.len() > helper.arguments.len() {
            return error(span, miscount());
        }
        let open = &helper.arguments[given.plain.len()..];
        if let Some((unknown, _)) = given.named.iter().find(|named| open.iter().all(|own| own.0.text != named.0.text)) {
            let error =
                Diagnostic::at(unknown.span, format!("`{name}` has no argument `{}` left to give", unknown.text));
            return Err(Some(error.suggest(&unknown.text, open.iter().map(|own| &*own.0.text))));
        }
        let mut arguments = given.plain.iter().map(|argument| self.lazy(argument)).collect::<Checked<Vec<_>>>()?;
        for (own, default) in open {
            arguments.push(match (given.named.iter().find(|named| named.0.text == own.text), default) {
                (Some((_, value)), _) => self.lazy(value)?,
                (None, Some(default)) => self.default_argument(default)?,
                (None, None) => return advise(span, miscount(), format!("`{}` is missing", own.text)),
            });
        }
        arguments.iter().try_for_each(|argument| self.bounded(&argument.ty, span))?;
        Ok(arguments)
    }

    pub fn call(&self, function: FunctionId, arguments: Vec<Expr>) -> Expr {
        Expr::new(Node::Call(function, arguments), self.functions[function].result.clone().unwrap_or(Type::Never))
    }

    pub fn call_helper(&mut self, helper: &tree::Helper, given: &tree::Arguments, span: Span) -> Checked<Expr> {
        let name = &helper.name.text;
        let mut arguments = self.helper_arguments(helper, given, span)?;
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let mut state = Vec::new();
        for &index in self.helper_reads.get(&**name).into_iter().flatten() {
            if let Some(value) = self.frame.state_local(index).map(|local| self.local(local)) {
                state.push((index, value.ty.clone()));
                arguments.push(value);
            }
        }
        let function = self.instance(helper, types, state);
        Ok(self.call(function, arguments))
    }

    /// Names for the elements of `items`, and for the `defaults` of the arguments that those do not reach.
    fn spread_with_defaults(
        &mut self,
        items: &tree::Expr,
        defaults: &[Option<&tree::Expr>],
    ) -> Checked<Vec<tree::Expr>> {
        let needed = defaults.iter().filter(|default| default.is_none()).count();
        let list = self.value(items)?;
        let list = self.bind(list);
        let count = if let Type::Tuple(fields) = &list.ty { fields.len() } else { needed };
        if needed == defaults.len() || matches!(list.ty, Type::Tuple(_)) {
            let list = self.named_value(list, items.span);
            return self.spread_over(&list, count);
        }
        let list = self.list_from(list, items.span).map(|list| self.bind(list))?;
        let len = list.clone().len();
        let fits = len.clone().op(Op::Ge, needed as i64).and(len.clone().op(Op::Le, defaults.len() as i64));
        self.emit(Stmt::when(fits.not(), Stmt::Eval(Expr::fail("{} does not fit the arguments", [list.clone()]))));
        let mut names = Vec::new();
        for (at, default) in (0..).zip(defaults) {
            let mut value = list.clone().at(at);
            if let Some(default) = default {
                let default = self.default_argument(default)?;
                // A default of another type can only be meant to stay.
                value = match value.ty.join(&default.ty) {
                    Some(_) if value.ty == default.ty || default.ty != Type::Bool => {
                        len.clone().op(Op::Gt, at).select(value, default)
                    }
                    _ => len
                        .clone()
                        .op(Op::Gt, at)
                        .select(Expr::fail("{} does not fit the arguments", [list.clone()]), default),
                };
            }
            let value = self.snapshot(value);
            names.push(self.named_value(value, items.span));
        }
        Ok(names)
    }

    fn default_argument(&mut self, default: &tree::Expr) -> Checked<Expr> {
        let mut calls = false;
        default.walk(&mut |expr| calls |= matches!(expr.kind, ExprKind::Call(..)));
        if calls || !self.state_read_by(default).is_empty() {
            return error(default.span, "the default of an argument must be a constant, without calls");
        }
        let hidden = std::mem::take(&mut self.frame.names);
        let value = self.lazy(default);
        self.frame.names = hidden;
        value
    }

    pub fn instance(&mut self, helper: &tree::Helper, types: Vec<Type>, state: Vec<(usize, Type)>) -> FunctionId {
        let key = (helper.name.text.clone(), types, state);
        if let Some(&known) = self.instances.get(&key) {
            self.findings[known].recursive = true;
            return known;
        }
        self.checked_helpers.insert(key.0.clone());
        self.instances.insert(key.clone(), self.functions.len());
        self.function(&helper.name.text, helper.name.span, Context::Helper, |checker| {
            let names = helper.arguments.iter().map(|argument| &*argument.0.text);
            let arguments: Vec<_> =
                names.zip(&key.1).map(|(name, ty)| (name, checker.argument(name, ty.clone()))).collect();
            for (index, ty) in &key.2 {
                let name = checker.state_names.get(*index).copied().unwrap_or("turn");
                checker.frame.state.resize(checker.state_names.len() + 1, None);
                checker.frame.state[*index] = Some(checker.argument(name, ty.clone()));
            }
            checker.note_assigns(&helper.body);
            for (name, local) in arguments {
                // One that is assigned to may need a wider type than it arrives with.
                if checker.frame.assigns.contains(name) {
                    let value = checker.local(local);
                    let own = checker.declare(name, 0, &value.ty);
                    let value = checker.coerce(value, &checker.local(own).ty)?;
                    checker.set(own, value);
                } else {
                    checker.shadow(name, local);
                }
            }
            checker.returning_body(&helper.body, &helper.name)
        })
    }

    /// The body of a helper or a law.
    pub fn returning_body(&mut self, body: &[tree::Stmt], name: &tree::Name) -> Checked<()> {
        self.statements(body);
        let mut returns = false;
        body.iter().for_each(|stmt| stmt.walk(&mut |stmt| returns |= matches!(stmt.kind, tree::StmtKind::Return(_))));
        if !returns && self.frame.findings.errors.is_empty() {
            let hint = "it can change nothing outside itself, so it must `return` its result";
            return advise(name.span, format!("`{}` never returns a value", name.text), hint);
        }
        if self.frame.assigned.is_some() {
            self.emit(Stmt::Eval(Expr::fail(&format!("`{}` ended without `return`", name.text), [])));
        }
        Ok(())
    }
}
