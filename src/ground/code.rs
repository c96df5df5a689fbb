//! Rules as code for a register machine, so that a run can be copied and compared at any point.

use super::datum::Datum;
use crate::rules::ir::{Change, Expr, FunctionId, Op};
use bit_set::BitSet;

pub type Register = usize;
pub type Address = usize;

#[derive(Clone)]
pub enum Operand {
    Register(Register),
    Constant(Datum),
}

impl Operand {
    #[inline]
    pub fn value<'d>(&'d self, registers: &'d [Datum]) -> &'d Datum {
        match self {
            &Operand::Register(register) => &registers[register],
            Operand::Constant(datum) => datum,
        }
    }
}

impl From<i64> for Operand {
    fn from(number: i64) -> Self {
        Operand::Constant(Datum::Number(number))
    }
}

#[derive(Clone, Copy)]
pub enum Operation<'r> {
    Copy,
    Binary(Op),
    Len,
    At,
    /// (list, from, to)
    Slice,
    /// The expression is a call of a primitive.
    Prim(&'r Expr),
    /// (list, path, arguments)
    Change(&'r Change),
}

#[derive(Clone, Copy)]
pub enum Kind<'r> {
    Compute(Operation<'r>, Register),
    Call(FunctionId, Register),
    Return,
    Jump(Address),
    JumpUnless(Address),
    Conclude,
    /// Starts one try at a move, which ends with `Refuse` or `Emit`. The listing goes on at the address.
    Try(Address),
    Refuse,
    /// (again, gain, the new state)
    Emit,
}

pub struct Instruction<'r> {
    pub kind: Kind<'r>,
    pub operands: Vec<Operand>,
}

impl Instruction<'_> {
    pub fn written(&self) -> Option<Register> {
        if let Kind::Compute(_, register) | Kind::Call(_, register) = self.kind { Some(register) } else { None }
    }

    fn successors(&self, address: Address) -> Vec<Address> {
        match self.kind {
            Kind::Return | Kind::Refuse | Kind::Emit => Vec::new(),
            Kind::Jump(target) => vec![target],
            Kind::JumpUnless(target) | Kind::Try(target) => vec![address + 1, target],
            Kind::Compute(..) | Kind::Call(..) | Kind::Conclude => vec![address + 1],
        }
    }
}

pub struct Code<'r> {
    pub instructions: Vec<Instruction<'r>>,
    pub registers: usize,
    /// By address: the registers that may be read from there on before they are written.
    pub live: Vec<BitSet>,
    /// Whether it has a loop that runs until a list of work is done.
    pub has_worklist: bool,
}

/// Live variable analysis, backwards to a fixed point.
pub fn liveness(instructions: &[Instruction]) -> Vec<BitSet> {
    let mut live = vec![BitSet::new(); instructions.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (address, instruction) in instructions.iter().enumerate().rev() {
            let mut before = BitSet::new();
            instruction.successors(address).into_iter().for_each(|next| before.union_with(&live[next]));
            if let Some(register) = instruction.written() {
                before.remove(register);
            }
            for operand in &instruction.operands {
                if let &Operand::Register(register) = operand {
                    before.insert(register);
                }
            }
            has_changed |= before != live[address];
            live[address] = before;
        }
    }
    live
}
