//! Values as wider types, and the end of the checker's containers.

use super::Type;
use super::checker::{Checked, Checker, error};
use super::ir::{Child, Expr, Function, Prim, Stmt};
use super::types::Container;
use crate::syntax::Span;

/// Whether a value of the type `from` is kept in another way as one of the type `to`.
pub fn needs_sorting(from: &Type, to: &Type) -> bool {
    match (from.kept(), to.kept()) {
        _ if (from.container(), to.container()) == (Some(Container::Braces), Some(Container::Set)) => true,
        (Type::List(from), Type::List(to)) => needs_sorting(from, to),
        (Type::Tuple(from), Type::Tuple(to)) => from.iter().zip(to.iter()).any(|(from, to)| needs_sorting(from, to)),
        _ => false,
    }
}

/// The type in which equal values of `ty` are kept alike.
pub fn canonical(ty: &Type) -> Type {
    match ty {
        Type::Container(Container::Braces, kept) => Container::Set.of(canonical(kept)),
        _ => ty.with_parts(canonical),
    }
}

fn make_plain(item: Child<&mut Expr, &mut Stmt>) {
    match item {
        Child::Expr(expr) => {
            expr.ty = expr.ty.plain();
            expr.children_mut(&mut make_plain);
        }
        Child::Stmt(stmt) => stmt.children_mut(&mut make_plain),
    }
}

/// Gives each expression the type that its value is kept as.
pub fn forget_containers(function: &mut Function) {
    function.body.iter_mut().for_each(|stmt| make_plain(Child::Stmt(stmt)));
    function.locals.iter_mut().for_each(|local| local.ty = local.ty.plain());
    function.result = function.result.as_ref().map(Type::plain);
}

impl Checker<'_> {
    /// `value`, as a list if it is a range.
    pub fn built(&mut self, value: Expr) -> Checked<Expr> {
        if value.ty != Type::Range {
            return Ok(value);
        }
        self.scoped(|checker| Ok(Expr::prim(Prim::Progression, checker.range_parts(value), Type::list(Type::Int))))
    }

    /// `value` as the wider type `ty`: a range is built, and a set that is written out is put in order.
    pub fn coerce(&mut self, value: Expr, ty: &Type) -> Checked<Expr> {
        if *ty == Type::Range {
            return Ok(value);
        }
        if !needs_sorting(&value.ty, ty) {
            return self.built(value);
        }
        if let Type::Tuple(fields) = ty.kept() {
            return self.scoped(|checker| {
                let whole = checker.bind(value);
                let fields = (0..).zip(fields.iter()).map(|(at, field)| checker.coerce(whole.clone().at(at), field));
                Ok(Expr::prim(Prim::List, fields.collect::<Checked<Vec<_>>>()?, ty.clone()))
            });
        }
        let mut list = value.clone().typed(value.ty.kept().clone());
        if needs_sorting(list.ty.word(0), ty.word(0)) {
            list = self.map_list(list, |checker, item| checker.coerce(item, ty.word(0)))?;
        }
        if value.ty.container() == Some(Container::Braces) && ty.container() == Some(Container::Set) {
            list = Expr::prim(Prim::Sorted, [list.clone()], list.ty);
        }
        Ok(list.typed(ty.clone()))
    }

    /// `value` in a form that can be compared word by word.
    pub fn comparable(&mut self, value: Expr, span: Span) -> Checked<Expr> {
        if value.ty.any(Type::is_dict) {
            return error(
                span,
                "a dict can be compared only by itself, with `==`; `sorted(d.items())` can be, anywhere",
            );
        }
        let ty = canonical(&value.ty);
        self.coerce(value, &ty)
    }

    /// `items`, each as the type that holds them all, if there is one.
    pub fn unified(&mut self, items: Vec<Expr>) -> Checked<Vec<Expr>> {
        let Some(ty) = items.iter().try_fold(Type::Never, |ty, item| ty.unify(&item.ty)) else { return Ok(items) };
        items.into_iter().map(|item| self.coerce(item, &ty)).collect()
    }
}
