//! The functions of the rules in another language.

use super::writer::{Language, Writer};
use crate::error::{Error, Result};
use crate::rules::ir::{self, Change, Child, Edit, Expr, Function, FunctionId, Node, Op, Prim, Query, Stmt};
use crate::rules::{Rules, Type, pool};
use crate::syntax::Span;

pub struct Emitter<'r> {
    pub rules: &'r Rules,
    pub out: Writer,
    /// The names and the types of the present function's locals.
    pub locals: Vec<String>,
    pub types: Vec<Type>,
    /// The solver calls that have been written: which, and the types of their arguments.
    pub asked: Vec<(Query, Vec<Type>)>,
}

/// A name of the user's, in letters that every language takes. The number that callers add keeps it from any keyword.
pub fn identifier(name: &str) -> String {
    let plain: String = name
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '_')
        .skip_while(|c| !c.is_ascii_alphabetic())
        .collect();
    if plain.is_empty() { "v".into() } else { plain }
}

/// A failure is written as a statement too.
fn needs_statements(expr: &Expr) -> bool {
    Child::Expr(expr)
        .any(|item| matches!(item, Child::Stmt(_) | Child::Expr(Expr { node: Node::Prim(Prim::Fail(_), _), .. })))
}

impl<'r> Emitter<'r> {
    pub fn unsupported<T>(&self, span: Span) -> Result<T> {
        Err(Error::rules("this cannot be written in another language")
            .at(&self.rules.source, span)
            .help("`zug run` answers the input instead"))
    }

    pub fn global(&self, global: usize) -> String {
        format!("{}{}_g{global}", self.out.pick("G.", "", "self."), identifier(&self.rules.globals[global].name))
    }

    pub fn function_name(&self, id: FunctionId) -> String {
        format!("{}_f{id}", identifier(&self.rules.functions[id].name))
    }

    pub fn call(&self, name: &str, arguments: &[String]) -> String {
        format!("{}{name}({})", self.out.pick("", "", "self."), arguments.join(", "))
    }

    /// Opens a function. `changed` says which arguments it needs copies of.
    pub fn open_function(&mut self, name: &str, arguments: &[(String, Type)], changed: &[usize], result: &Type) {
        let declared = |(at, (name, ty)): (usize, &(String, Type))| {
            let (own, is_lent) = (self.out.ty(ty), ty.on_heap());
            let cpp = if is_lent && !changed.contains(&at) {
                format!("const {own}& {name}")
            } else {
                format!("{own} {name}")
            };
            self.out.pick(
                format!("{name}: {own}"),
                cpp,
                if is_lent { format!("{name}: &{own}") } else { format!("mut {name}: {own}") },
            )
        };
        let (list, result) =
            (arguments.iter().enumerate().map(declared).collect::<Vec<_>>().join(", "), self.out.ty(result));
        (0..self.out.pick(2, 1, 1)).for_each(|_| self.out.line(""));
        self.out.open(&self.out.pick(
            format!("def {name}({list}) -> {result}"),
            format!("{result} {name}({list})"),
            format!("fn {name}(&self, {list}) -> {result}"),
        ));
        for (name, ty) in changed
            .iter()
            .filter_map(|&at| arguments.get(at))
            .filter(|argument| argument.1.on_heap() && self.out.language == Language::Rust)
            .collect::<Vec<_>>()
        {
            self.out.declare(name, ty, &format!("{name}.clone()"));
        }
    }

    pub fn function(&mut self, id: FunctionId) -> Result<()> {
        let Function { arity, locals, body, result, span, .. } = &self.rules.functions[id];
        if locals.iter().any(|local| matches!(&local.ty, Type::Tuple(fields) if fields.iter().any(|field| self.out.ty(field) != self.out.ty(&fields[0])))) {
            return self.unsupported(*span);
        }
        self.locals =
            locals.iter().enumerate().map(|(at, local)| format!("{}_{at}", identifier(&local.name))).collect();
        self.types = locals.iter().map(|local| local.ty.clone()).collect();
        let (named, result): (Vec<(String, Type)>, _) = (
            self.locals.iter().cloned().zip(locals.iter().map(|local| local.ty.clone())).collect(),
            result.clone().unwrap_or(Type::Int),
        );
        self.open_function(&self.function_name(id), &named[..*arity], &ir::written(body), &result);
        for (name, ty) in named[*arity..]
            .iter()
            .filter(|local| self.out.language != Language::Python || local.1 == Type::Bool)
            .collect::<Vec<_>>()
        {
            self.out.declare(name, ty, &self.out.nothing(ty));
        }
        self.block(body, &result)?;
        if !matches!(body.last(), Some(Stmt::Return(_))) {
            self.out.statement(&format!("return {}", self.out.nothing(&result)));
        }
        self.out.close();
        Ok(())
    }

    fn block(&mut self, body: &[Stmt], result: &Type) -> Result<()> {
        body.iter().try_for_each(|stmt| self.stmt(stmt, result))
    }

    fn kept(&mut self, value: &Expr, ty: &Type) -> Result<String> {
        self.typed(value, ty).map(|text| self.out.owned(&text, ty))
    }

    /// `value` where a `ty` is wanted, which tells an empty list its type.
    fn typed(&mut self, value: &Expr, ty: &Type) -> Result<String> {
        self.expr(&Expr { ty: value.ty.join(ty).filter(Type::on_heap).unwrap_or(value.ty.clone()), ..value.clone() })
    }

    fn stmt(&mut self, stmt: &Stmt, result: &Type) -> Result<()> {
        let text = match stmt {
            Stmt::Assign(local, value) => {
                format!("{1} = {0}", self.kept(value, &self.types[*local].clone())?, self.locals[*local])
            }
            Stmt::Change(change) => return self.change(change),
            Stmt::Eval(value) => self.expr(value)?,
            Stmt::If(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                self.out.open_on("if", &condition);
                self.block(then, result)?;
                if !otherwise.is_empty() {
                    self.out.otherwise();
                    self.block(otherwise, result)?;
                }
                self.out.close();
                return Ok(());
            }
            Stmt::Loop(repeat) => {
                if let Some(counter) = &repeat.counter {
                    let (from, to) = (self.expr(&counter.from)?, self.expr(&counter.to)?);
                    let at = self.out.open_count(&from, &to);
                    self.out.statement(&format!("{} = {at}", self.locals[counter.local]));
                } else {
                    self.out.open_on("while", self.out.pick("True", "true", "true"));
                }
                return self.block(&repeat.body, result).map(|()| self.out.close());
            }
            Stmt::Break => "break".into(),
            Stmt::Continue => "continue".into(),
            Stmt::Return(value) => format!("return {}", self.kept(value, result)?),
            Stmt::Conclude(value) => self.expr(value).map(|value| {
                self.out.pick(
                    format!("G.ended = {value}"),
                    format!("ended = {value}"),
                    format!("self.ended.set({value})"),
                )
            })?,
            _ => return self.unsupported(Span::default()),
        };
        self.out.statement(&text);
        Ok(())
    }

    fn change(&mut self, change: &Change) -> Result<()> {
        let (mut place, mut ty, mut arguments) =
            (self.locals[change.local].clone(), self.types[change.local].clone(), Vec::new());
        for index in &change.path {
            let index = self.expr(index)?;
            (place, ty) = (self.out.index(&place, &index), ty.word(0).clone());
        }
        for (at, argument) in change.arguments.iter().enumerate() {
            let wanted = match change.edit {
                Edit::Splice if at == 2 => &ty,
                Edit::Set | Edit::Append if at + 1 == change.arguments.len() => ty.word(0),
                _ => &Type::Int,
            };
            let value = self.kept(argument, wanted)?;
            arguments.push(if self.out.language == Language::Python || !value.contains(['(', '[']) {
                value
            } else {
                self.out.temporary(wanted, &value)
            });
        }
        let text = match (change.edit, &arguments[..]) {
            (Edit::Set, [index, value]) => format!("{} = {value}", self.out.index(&place, index)),
            (Edit::Delete, [at]) => self.out.pick(
                format!("del {place}[{at}]"),
                format!("{place}.erase({place}.begin() + {at})"),
                format!("{place}.remove({at} as usize)"),
            ),
            (Edit::Splice, [from, to, list]) => {
                let cpp = format!(
                    "{place}.insert({place}.erase({place}.begin() + {from}, {place}.begin() + std::max<ll>({from}, {to})), {list}.begin(), {list}.end())"
                );
                self.out.pick(
                    format!("{place}[{from}:{to}] = {list}"),
                    cpp,
                    format!("{place}.splice({from} as usize..max({from}, {to}) as usize, {list})"),
                )
            }
            _ => {
                self.out.append(&place, &arguments[0]);
                return Ok(());
            }
        };
        self.out.statement(&text);
        Ok(())
    }

    fn condition(&mut self, expr: &Expr) -> Result<String> {
        Ok(match &expr.node {
            Node::Binary(Op::Eq, pair) if pair[1].as_const() == Some(0) && pair[0].ty == Type::Bool => {
                format!("{1}({0})", self.condition(&pair[0])?, self.out.pick("not ", "!", "!"))
            }
            Node::Binary(op, pair) if op.compares() => {
                self.operands(&pair[..]).map(|sides| format!("{} {} {}", sides[0], op.symbol(), sides[1]))?
            }
            Node::If(parts) if !needs_statements(expr) && parts[2].as_const() == Some(0) => format!(
                "({0} {2} {1})",
                self.condition(&parts[0])?,
                self.condition(&parts[1])?,
                self.out.pick("and", "&&", "&&")
            ),
            Node::If(parts) if !needs_statements(expr) && parts[1].as_const() == Some(1) => format!(
                "({0} {2} {1})",
                self.condition(&parts[0])?,
                self.condition(&parts[2])?,
                self.out.pick("or", "||", "||")
            ),
            _ => self.expr(expr).map(|number| self.out.holds(&number))?,
        })
    }

    /// In order: one is set aside where a later one needs statements, which could change it.
    fn operands(&mut self, exprs: &[Expr]) -> Result<Vec<String>> {
        let operand = |(at, expr): (usize, &Expr)| {
            let value = self.expr(expr)?;
            Ok(if !expr.is_plain() && exprs[at + 1..].iter().any(needs_statements) {
                self.out.temporary(&expr.ty, &self.out.owned(&value, &expr.ty))
            } else {
                value
            })
        };
        exprs.iter().enumerate().map(operand).collect()
    }

    fn constant(&self, word: i64, ty: &Type) -> String {
        match ty {
            Type::Text => self.out.text(&pool::text(&self.rules.pool, word)),
            _ if ty.on_heap() => self.out.list(
                ty,
                &pool::words(&self.rules.pool, word)
                    .iter()
                    .map(|&word| self.constant(word, ty.word(0)))
                    .collect::<Vec<_>>(),
            ),
            _ if word == i64::MIN => format!("({} - 1)", -i64::MAX),
            _ => format!("{word}{}", if word.abs() > 9 || word < 0 { self.out.pick("", "LL", "i64") } else { "" }),
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Result<String> {
        let (ty, is_python) = (&expr.ty, self.out.language == Language::Python);
        Ok(match &expr.node {
            Node::Const(word) => self.constant(*word, ty),
            Node::Local(local) => self.locals[*local].clone(),
            Node::Global(global) => self.global(*global),
            Node::Binary(op, _) if op.compares() => self.condition(expr).map(|holds| {
                self.out.pick(format!("({holds})"), format!("ll({holds})"), format!("(({holds}) as i64)"))
            })?,
            Node::Binary(op, pair) => {
                let (sides, symbol) = (self.operands(&pair[..])?, op.symbol());
                let (a, b) = (&sides[0], &sides[1]);
                match op {
                    Op::Min | Op::Max if self.out.language == Language::Cpp => format!("std::{symbol}<ll>({a}, {b})"),
                    Op::Min | Op::Max => format!("{symbol}({a}, {b})"),
                    Op::Div | Op::Mod | Op::Shl | Op::Shr if !is_python => {
                        format!("z_{}({a}, {b})", format!("{op:?}").to_lowercase())
                    }
                    _ => format!("({a} {symbol} {b})"),
                }
            }
            Node::If(parts) if !parts[1..].iter().any(needs_statements) => {
                let (holds, a, b) = (self.condition(&parts[0])?, self.kept(&parts[1], ty)?, self.kept(&parts[2], ty)?);
                self.out.pick(
                    format!("({a} if {holds} else {b})"),
                    format!("{}({holds} ? {a} : {b})", if ty.on_heap() { "" } else { "ll" }),
                    format!("(if {holds} {{ {a} }} else {{ {b} }})"),
                )
            }
            Node::If(parts) => {
                let (holds, chosen) = (self.condition(&parts[0])?, self.out.temporary(ty, &self.out.nothing(ty)));
                self.out.open_on("if", &holds);
                for (at, branch) in parts[1..].iter().enumerate() {
                    let value = self.kept(branch, ty)?;
                    self.out.statement(&format!("{chosen} = {value}"));
                    if at == 0 { self.out.otherwise() } else { self.out.close() }
                }
                chosen
            }
            Node::Len(list) => self.expr(list).map(|list| self.out.len(&list))?,
            Node::At(pair) => self.operands(&pair[..]).map(|sides| self.out.index(&sides[0], &sides[1]))?,
            Node::Prim(prim, arguments) => self.prim(expr, prim, arguments)?,
            Node::Call(id, arguments) => {
                let values: Vec<String> = self
                    .operands(arguments)?
                    .iter()
                    .zip(arguments)
                    .map(|(value, argument)| self.out.lent(value, &argument.ty))
                    .collect();
                self.call(&self.function_name(*id), &values)
            }
            Node::Block(body, value) => self.block(body, &Type::Int).and_then(|()| self.typed(value, ty))?,
        })
    }

    /// One of `texts`, by `index`.
    pub fn one_of(&self, texts: &[&str], index: &str) -> String {
        self.out.index(
            &self.out.list(&Type::list(Type::Text), &texts.iter().map(|text| self.out.text(text)).collect::<Vec<_>>()),
            index,
        )
    }

    fn prim(&mut self, expr: &Expr, prim: &Prim, arguments: &[Expr]) -> Result<String> {
        let (ty, is_python) = (&expr.ty, self.out.language == Language::Python);
        match prim {
            Prim::Fail(_) => {
                self.out.statement(self.out.pick(
                    "raise RuntimeError(\"the rules stop with an error\")",
                    "std::abort()",
                    "panic!(\"the rules stop with an error\")",
                ));
                return Ok(self.out.nothing(ty));
            }
            Prim::Copy { deep } => {
                return self.typed(&arguments[0], ty).map(|value| {
                    if !is_python {
                        value
                    } else if *deep {
                        format!("z_copy({value})")
                    } else {
                        format!("{value}[:]")
                    }
                });
            }
            Prim::List | Prim::Char => {
                return arguments
                    .iter()
                    .map(|item| self.kept(item, ty.word(0)))
                    .collect::<Result<Vec<_>>>()
                    .map(|items| self.out.list(ty, &items));
            }
            _ => {}
        }
        let widened = |argument: &Expr| {
            if matches!(prim, Prim::Concat | Prim::Repeat) && argument.ty.on_heap() {
                argument.clone().typed(ty.clone())
            } else {
                argument.clone()
            }
        };
        let values = self.operands(&arguments.iter().map(widened).collect::<Vec<_>>())?;
        let mut lent: Vec<String> =
            values.iter().zip(arguments).map(|(value, argument)| self.out.lent(value, &argument.ty)).collect();
        let name = match prim {
            Prim::Abs => return Ok(format!("{}({})", self.out.pick("abs", "std::llabs", "i64::abs"), values[0])),
            Prim::Ord => return Ok(self.out.index(&values[0], "0")),
            Prim::Ask(query @ (Query::Outcome | Query::Winner | Query::Grundy | Query::Score)) => {
                let call = (query.clone(), arguments.iter().map(|argument| argument.ty.clone()).collect());
                let at = self.asked.iter().position(|known| *known == call).unwrap_or_else(|| {
                    self.asked.push(call);
                    self.asked.len() - 1
                });
                return Ok(self.call(&format!("solve_{at}"), &lent));
            }
            Prim::Format => {
                let piece = |(value, argument): (&String, &Expr)| match &argument.ty {
                    Type::Text => Ok(value.clone()),
                    Type::Int => Ok(format!("z_show({value})")),
                    Type::Bool => Ok(self.one_of(&["False", "True"], value)),
                    Type::Outcome => Ok(self.one_of(&["LOSE", "DRAW", "WIN"], &format!("{value} + 1"))),
                    Type::Player => Ok(self.one_of(&self.rules.players.each_ref().map(|name| &**name), value)),
                    _ => self.unsupported(argument.span),
                };
                let pieces: Vec<String> = values
                    .iter()
                    .zip(arguments)
                    .map(|pair| piece(pair).map(|text| self.out.owned(&text, &Type::Text)))
                    .collect::<Result<_>>()?;
                lent = [self.out.text(""), self.out.list(&Type::list(Type::Text), &pieces)]
                    .map(|list| self.out.lent(&list, ty))
                    .into();
                "join"
            }
            Prim::Find | Prim::Count => {
                lent[1] = self.out.lent(&values[1], &Type::Text);
                if *prim == Prim::Find { "find" } else { "count" }
            }
            Prim::Pow => "pow",
            Prim::Gcd => "gcd",
            Prim::Isqrt => "isqrt",
            Prim::Popcount => "popcount",
            Prim::BitLength => "bit_length",
            Prim::IsPrime => "is_prime",
            Prim::Divisors => "divisors",
            Prim::Digits => "digits",
            Prim::Progression => "progression",
            Prim::Concat => "concat",
            Prim::Repeat => "repeat",
            Prim::Slice => "slice",
            Prim::Stride => "stride",
            Prim::Reversed => "reversed",
            Prim::Sorted => "sorted",
            Prim::Distinct => "distinct",
            Prim::Adjacency => "adjacency",
            Prim::Compare => "compare",
            Prim::Join => "join",
            Prim::ParseInt => "parse",
            Prim::Write => "write",
            _ => return self.unsupported(expr.span),
        };
        Ok(format!("z_{name}({})", lent.join(", ")))
    }
}
