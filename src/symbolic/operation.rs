//! Single operations as they were done on symbols, kept so that an audit can do each again on values.

use super::{Point, Sym, Symbolic};
use crate::machine::Runtime;
use crate::rules::Type;
use crate::rules::ir::{Child, Expr, Node, Prim};

const MOST_OPERATIONS: usize = 3000;

pub struct Operation {
    /// Of its operands only the types are left.
    pub expr: Expr,
    operands: Vec<(Sym, Type)>,
    pub result: Sym,
}

impl Operation {
    /// It is so too where the operation fails or a value is too large, which other tests are about.
    pub fn agrees_at(&self, point: &Point, runtime: &mut Runtime) -> bool {
        let value = |symbol: &Sym, ty: &Type| symbol.value(ty, &mut |term| point.value(term)?.try_into().ok());
        runtime.reset();
        let stored = self.operands.iter().map(|(operand, ty)| runtime.heap.store(&value(operand, ty)?).ok());
        let Some(words) = stored.collect::<Option<Vec<i64>>>() else { return true };
        match (runtime.operate(&self.expr, &words), value(&self.result, &self.expr.ty)) {
            (Ok(word), Some(encoded)) => runtime.heap.value(word, &self.expr.ty) == encoded,
            _ => true,
        }
    }
}

impl Symbolic {
    /// Keeps an operation, if that has been asked for and the runtime has not done it itself.
    pub(super) fn keep(&mut self, expr: &Expr, operands: &[Sym], result: &Sym) {
        let Some(operations) = self.operations.as_mut().filter(|kept| kept.len() < MOST_OPERATIONS) else { return };
        let is_constant = operands.iter().flat_map(Sym::leaves).all(|term| self.terms.as_const(term).is_some());
        // These give no value, or one that only stands in for the real one.
        let is_apart = matches!(expr.node, Node::Prim(Prim::Fail(_) | Prim::CheckText | Prim::Matches, _));
        if is_constant || is_apart {
            return;
        }
        let mut expr = expr.clone();
        let mut types = Vec::new();
        expr.children_mut(&mut |child| {
            if let Child::Expr(operand) = child {
                operand.node = Node::Const(0);
                types.push(operand.ty.clone());
            }
        });
        let operands = operands.iter().cloned().zip(types).collect();
        operations.push(Operation { expr, operands, result: result.clone() });
    }
}
