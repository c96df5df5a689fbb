//! The methods of lists and text, and the places that a list can be changed in.

use super::Type;
use super::builtins::{named, only_named};
use super::checker::{Checked, Checker, advise, error};
use super::expressions::{mismatch, ord, tuple};
use super::ir::{Change, Edit, Expr, LocalId, Op, Prim, Stmt};
use crate::error::Diagnostic;
use crate::syntax::Span;
use crate::syntax::tree::{self, Arguments, CHANGING_METHODS, ExprKind, Name};

const READING_METHODS: [&str; 8] = ["copy", "count", "endswith", "find", "index", "join", "replace", "startswith"];

/// A variable, or a list inside one.
pub struct Place {
    pub name: String,
    pub local: LocalId,
    /// Each index is plain.
    pub path: Vec<Expr>,
    pub span: Span,
}

impl Checker<'_> {
    pub fn place(&mut self, expr: &tree::Expr) -> Checked<Place> {
        match &expr.kind {
            ExprKind::Name(name) => {
                let local = self.changeable(name, expr.span)?;
                if self.local(local).ty == Type::Range {
                    self.widen(name, Type::list(Type::Int), expr.span)?;
                }
                Ok(Place { name: name.clone(), local, path: Vec::new(), span: expr.span })
            }
            ExprKind::Index(list, index) => {
                let mut place = self.place(list)?;
                let list = self.contents(&place);
                if !matches!(list.ty, Type::List(_) | Type::Never) {
                    return mismatch(place.span, "a list", &list.ty);
                }
                let index = self.position_in(list.len(), index)?;
                place.path.push(self.snapshot(index));
                Ok(Place { span: expr.span, ..place })
            }
            _ => advise(
                expr.span,
                "this is a copy, so changing it has no effect",
                "change a variable, or an element of one",
            ),
        }
    }

    pub fn contents(&self, place: &Place) -> Expr {
        place.path.iter().fold(self.local(place.local), |list, index| list.at(index.clone())).placed(place.span)
    }

    /// Edits the list at `place`, into which it puts what makes it a list of type `holds`.
    pub fn change(&mut self, place: &Place, edit: Edit, arguments: Vec<Expr>, holds: Type) -> Checked<()> {
        let ty = place.path.iter().fold(holds, |ty, _| Type::list(ty));
        self.make_room(&place.name, place.local, &ty, place.span)?;
        self.emit(Stmt::Change(Change {
            local: place.local,
            path: place.path.clone(),
            edit,
            arguments,
            span: place.span,
        }));
        Ok(())
    }

    /// The word that stands for `element` in `list`, and the type of a list that holds it.
    fn word_for(&mut self, list: &Expr, element: Expr) -> Checked<(Expr, Type)> {
        match (&list.ty, element.ty.clone()) {
            (Type::Text, Type::Text | Type::Never) => Ok((ord(element), Type::Text)),
            (Type::Text, other) => mismatch(element.span, "`str`", &other),
            (Type::List(_) | Type::Never, ty) => Ok((element, Type::list(ty))),
            (other, _) => mismatch(list.span, "a list or text", other),
        }
    }

    pub fn set_element(&mut self, place: &Place, index: Expr, element: Expr) -> Checked<()> {
        let element = self.built(element)?;
        let (word, holds) = self.word_for(&self.contents(place), element)?;
        self.change(place, Edit::Set, vec![index, word], holds)
    }

    /// Puts `value` where `place` is.
    pub fn replace(&mut self, place: &Place, value: Expr) -> Checked<()> {
        let Some((index, path)) = place.path.split_last() else {
            self.make_room(&place.name, place.local, &value.ty, place.span)?;
            self.set(place.local, value);
            return Ok(());
        };
        self.set_element(&Place { name: place.name.clone(), path: path.to_vec(), ..*place }, index.clone(), value)
    }

    pub fn splice(&mut self, place: &Place, [from, to]: [Expr; 2], inserted: Expr) -> Checked<()> {
        let ty = self.contents(place).ty;
        let holds = inserted.ty.clone();
        if !matches!(ty.join(&holds), Some(Type::List(_) | Type::Text | Type::Never)) {
            return error(place.span, format!("`{holds}` cannot be added to `{ty}`"));
        }
        self.change(place, Edit::Splice, vec![from, to, inserted], holds)
    }

    /// A call of a method that changes its list. Only `pop` gives a value.
    pub fn changing_method(
        &mut self,
        receiver: &tree::Expr,
        method: &Name,
        given: &Arguments,
    ) -> Checked<Option<Expr>> {
        only_named(given, &method.text, if method.text == "sort" { &["reverse"] } else { &[] })?;
        let place = self.place(receiver)?;
        let list = self.contents(&place);
        if !matches!(list.ty, Type::List(_) | Type::Text | Type::Never) {
            return mismatch(receiver.span, "a list", &list.ty);
        }
        if !["append", "extend"].contains(&&*method.text) {
            self.before_reordering(&place);
        }
        let len = list.clone().len();
        let ty = list.ty.clone();
        match (&*method.text, &given.plain[..]) {
            ("append", [element]) => {
                let element = self.value(element)?;
                let (word, holds) = self.word_for(&list, element)?;
                self.change(&place, Edit::Append, vec![word], holds)?;
            }
            ("extend", [items]) => {
                let items = if ty == Type::Text { self.value(items)? } else { self.as_list(items)? };
                let items = self.bind(items);
                self.splice(&place, [len.clone(), len], items)?;
            }
            ("insert", [index, element]) => {
                // The element may be popped from this very list, so it goes first.
                let element = self.value(element).map(|element| self.snapshot(element))?;
                let index = self.slice_bound(&list, index)?;
                self.splice(
                    &place,
                    [index.clone(), index],
                    if ty == Type::Text { element } else { tuple(vec![element]) },
                )?;
            }
            ("remove", [element]) => {
                let element = self.value(element)?;
                let element = if ty == Type::Text { ord(element).character() } else { element };
                let index = self.index_of(list, element)?;
                self.change(&place, Edit::Delete, vec![index], ty)?;
            }
            ("pop", [] | [_]) => {
                let last = len
                    .clone()
                    .op(Op::Eq, 0)
                    .select(Expr::fail("`pop` from an empty list", []), len.clone().op(Op::Sub, 1));
                let index = given.plain.first().map_or(Ok(last), |index| self.position_in(len, index))?;
                let index = self.snapshot(index);
                let element = self.snapshot(list.element(index.clone()));
                self.change(&place, Edit::Delete, vec![index], ty)?;
                return Ok(Some(element));
            }
            ("reverse", []) => self.replace(&place, Expr::prim(Prim::Reversed, [list], ty))?,
            ("sort", []) => {
                let sorted = self.sorted(list, named(given, "reverse"))?;
                self.replace(&place, sorted)?;
            }
            _ => return error(method.span, format!("`{}` is given the wrong number of arguments", method.text)),
        }
        Ok(None)
    }

    fn index_of(&mut self, among: Expr, wanted: Expr) -> Checked<Expr> {
        let span = wanted.span;
        let among = self.bind(among);
        let wanted = self.bind(wanted).placed(span);
        let index = self.search(among.clone(), wanted.clone(), false)?;
        let index = self.bind(index);
        Ok(index.clone().op(Op::Lt, 0).select(Expr::fail("{} is not in {}", [wanted, among]), index))
    }

    pub fn method(&mut self, receiver: &tree::Expr, method: &Name, given: &Arguments, span: Span) -> Checked<Expr> {
        let name = &*method.text;
        if name == "pop" {
            // The list is read, whatever else happens to it.
            self.lazy(receiver)?;
            return self.changing_method(receiver, method, given)?.ok_or(None);
        } else if CHANGING_METHODS.contains(&name) {
            return advise(
                span,
                format!("`{name}` changes its list and gives no value"),
                "call it on a line of its own",
            );
        } else if !READING_METHODS.contains(&name) {
            let unknown = Diagnostic::at(method.span, format!("unknown method `{name}`"));
            return Err(Some(match name {
                _ if receiver.name() == Some("math") => {
                    unknown.hint(format!("there are no modules: write `{name}(...)`"))
                }
                "bit_length" | "bit_count" => unknown.hint("call `bit_length(n)` or `popcount(n)`"),
                "add" | "push" => unknown.hint("write `append`"),
                _ => unknown.suggest(name, READING_METHODS.into_iter().chain(CHANGING_METHODS)),
            }));
        }
        only_named(given, name, &[])?;
        let on_text = !["copy", "count", "index"].contains(&name);
        let receiver = if on_text { self.of_type(receiver, &Type::Text)? } else { self.value(receiver)? };
        let mut text = |argument: &tree::Expr| self.of_type(argument, &Type::Text);
        match (name, &given.plain[..]) {
            ("replace", [old, new]) => Ok(Expr::prim(Prim::Replace, [receiver, text(old)?, text(new)?], Type::Text)),
            ("startswith" | "endswith", [part]) => {
                let [whole, part] = [receiver, text(part)?].map(|value| self.bind(value));
                let len = whole.clone().len();
                let wanted = part.clone().len();
                let bounds = match name {
                    "startswith" => [0.into(), wanted.op(Op::Min, len)],
                    _ => [len.clone().op(Op::Sub, wanted).op(Op::Max, 0), len],
                };
                self.compare(
                    Op::Eq,
                    Expr::prim(Prim::Slice, [[whole].as_slice(), &bounds].concat(), Type::Text),
                    part,
                    span,
                )
            }
            ("join", [items]) => match self.as_list(items)? {
                list if list.ty.join(&Type::list(Type::Text)).is_some() => {
                    Ok(Expr::prim(Prim::Join, [receiver, list], Type::Text))
                }
                list => {
                    advise(items.span, format!("`join` needs text, not `{}`", list.ty), "write `str(x) for x in ...`")
                }
            },
            ("copy", []) => Ok(receiver),
            ("index", [wanted]) => self.value(wanted).and_then(|wanted| self.index_of(receiver, wanted)),
            ("count" | "find", [wanted]) => {
                self.value(wanted).and_then(|wanted| self.search(receiver, wanted, name == "count"))
            }
            _ => error(method.span, format!("`{name}` is given the wrong number of arguments")),
        }
    }
}
