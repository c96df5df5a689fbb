//! The last pass over a checked function. It makes lists behave as values, moves constant lists to the pool, and
//! says which lists outlive a round of each loop.

use super::ir::{self, Child, Edit, Expr, Function, Local, LocalId, Node, Prim, Stmt};
use super::pool;
use std::collections::HashMap;

/// How a function changes one of its locals in place.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Changed {
    Never,
    /// Only the outer list, so the elements may be shared.
    Shallow,
    Deep,
}

struct Finisher<'a> {
    locals: &'a [Local],
    changed: Vec<Changed>,
    flags: &'a HashMap<LocalId, LocalId>,
    pool: &'a mut Vec<i64>,
}

pub fn finish(function: &mut Function, flags: &HashMap<LocalId, LocalId>, pool: &mut Vec<i64>) {
    let mut changed = vec![Changed::Never; function.locals.len()];
    ir::walk(&function.body, &mut |item| match item {
        Child::Stmt(Stmt::Change(change)) if changed[change.local] != Changed::Deep => {
            changed[change.local] = if change.path.is_empty() { Changed::Shallow } else { Changed::Deep };
        }
        _ => {}
    });
    let mut finisher = Finisher { locals: &function.locals, changed, flags, pool };
    finisher.block(&mut function.body);
    for argument in (0..function.arity).filter(|&local| finisher.changed[local] != Changed::Never) {
        let mut value = Expr::new(Node::Local(argument), function.locals[argument].ty.clone()).placed(function.span);
        copy(&mut value, finisher.changed[argument]);
        function.body.insert(0, Stmt::Assign(argument, value));
    }
    summarise(function);
}

fn copy(value: &mut Expr, how: Changed) {
    if how != Changed::Never && value.ty.on_heap() {
        let deep = how == Changed::Deep && value.ty.is_nested();
        *value = Expr::prim(Prim::Copy { deep }, [value.clone()], value.ty.clone()).placed(value.span);
    }
}

/// Whether nothing else can hold the outer list of `value`.
fn is_fresh(value: &Expr) -> bool {
    use Prim::*;
    match &value.node {
        Node::Prim(prim, _) => {
            matches!(prim, List | Progression | Concat | Repeat | Slice | Sorted | Reversed | Copy { .. })
        }
        _ => false,
    }
}

impl Finisher<'_> {
    /// How much of `value` may lie in a list that is changed in place.
    fn exposure(&self, value: &Expr) -> Changed {
        let worst = |parts: &[Expr]| {
            let exposures = parts.iter().map(|part| self.exposure(part));
            exposures.fold(Changed::Never, |worst, next| if next > worst { next } else { worst })
        };
        match &value.node {
            _ if !value.ty.on_heap() => Changed::Never,
            Node::Local(local) => self.changed[*local],
            Node::If(parts) => worst(&parts[1..]),
            Node::Block(_, result) => self.exposure(result),
            // A helper may return its argument, or a list that holds it.
            Node::Call(_, arguments) if worst(arguments) != Changed::Never => Changed::Deep,
            Node::At(parts) if worst(&parts[..1]) == Changed::Deep => Changed::Deep,
            Node::Prim(Prim::Copy { deep: true }, _) => Changed::Never,
            Node::Prim(_, arguments) if value.ty.is_nested() && worst(arguments) == Changed::Deep => Changed::Deep,
            _ => Changed::Never,
        }
    }

    /// Copies `value` as far as it takes to keep it in a place that is changed as `holder` says.
    fn keep(&self, value: &mut Expr, holder: Changed) {
        let needed = match holder {
            Changed::Shallow if is_fresh(value) => Changed::Never,
            Changed::Deep if is_fresh(value) && !value.ty.is_nested() => Changed::Never,
            _ => holder,
        };
        let exposure = self.exposure(value);
        copy(value, if exposure > needed { exposure } else { needed });
    }

    fn block(&mut self, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(body) {
            self.stmt(&mut stmt);
            let flag = if let Stmt::Assign(local, _) = &stmt { self.flags.get(local) } else { None };
            body.push(stmt);
            body.extend(flag.map(|&flag| Stmt::Assign(flag, Expr::truth(true))));
        }
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        stmt.children_mut(&mut |child| {
            if let Child::Expr(expr) = child {
                self.expr(expr);
            }
        });
        match stmt {
            Stmt::Assign(local, value) => self.keep(value, self.changed[*local]),
            Stmt::Change(change) if change.edit != Edit::Delete => {
                let holder = if self.changed[change.local] == Changed::Deep { Changed::Deep } else { Changed::Never };
                change.arguments.iter_mut().for_each(|value| self.keep(value, holder));
            }
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|body| self.block(body)),
            Stmt::Attempt(body) => self.block(body),
            Stmt::Loop(repeat) => {
                self.block(&mut repeat.body);
                let lists = ir::written(&repeat.body).into_iter().filter(|&local| self.locals[local].ty.on_heap());
                repeat.survivors = allocates(&repeat.body).then(|| lists.collect());
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Node::Block(body, value) = &mut expr.node {
            self.block(body);
            return self.expr(value);
        }
        expr.children_mut(&mut |child| {
            if let Child::Expr(inner) = child {
                self.expr(inner);
            }
        });
        let Node::Prim(prim, arguments) = &mut expr.node else { return };
        let constants: Option<Vec<i64>> = arguments.iter().map(Expr::as_const).collect();
        match (prim, constants.as_deref()) {
            (Prim::List, Some(words)) | (Prim::Char, Some(words @ [0..0xd800])) => {
                expr.node = Node::Const(pool::add(self.pool, words));
            }
            (Prim::List, None) => arguments.iter_mut().for_each(|element| self.keep(element, Changed::Never)),
            _ => {}
        }
    }
}

fn allocates(body: &[Stmt]) -> bool {
    let mut found = false;
    ir::walk(body, &mut |item| {
        found |= match item {
            Child::Expr(Expr { node: Node::Prim(..), ty, .. }) => ty.on_heap(),
            Child::Expr(Expr { node: Node::Call(..), .. }) => true,
            _ => false,
        }
    });
    found
}

/// Fills in what the function reads and calls, and its size.
fn summarise(function: &mut Function) {
    ir::walk(&function.body, &mut |item| {
        function.size += 1;
        match item {
            Child::Expr(Expr { node: Node::Global(global), .. }) => function.own_globals.push(*global),
            Child::Expr(Expr { node: Node::Call(callee, _), .. }) => function.callees.push(*callee),
            _ => {}
        }
    });
    for list in [&mut function.own_globals, &mut function.callees] {
        list.sort_unstable();
        list.dedup();
    }
}
