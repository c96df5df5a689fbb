//! The small typed language that rules are lowered to, and that every machine and analysis reads.
//!
//! Every value is one word. A list is changed in place only through a local that owns it: `finish` inserts the
//! copies that make this so.

use super::Type;
use crate::index::ToIndex;
use crate::syntax::Span;
use std::sync::Arc;

pub type FunctionId = usize;
pub type LocalId = usize;

/// The value of `stuck` before the moves have been listed.
pub const STUCK_UNKNOWN: i64 = 2;
/// The one [`Prim::Fail`] that is a number too large, and no fault of the rules.
pub const TOO_MANY_SUBSETS: &str = "{} elements have too many subsets";
/// An omitted bound of [`Prim::Stride`].
pub const OMITTED: i64 = i64::MIN;

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// The first locals are the arguments.
    pub arity: usize,
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
    pub result: Option<Type>,
    /// The globals that it reads itself, and the functions that it calls itself.
    pub own_globals: Vec<usize>,
    pub callees: Vec<FunctionId>,
    /// How many expressions and statements it has.
    pub size: usize,
    /// Whether it is an instance of a built-in function, and so nothing that the user wrote.
    pub is_library: bool,
}

impl Function {
    pub fn reads(&self, local: LocalId) -> bool {
        let is_it = |item: Item| matches!(item, Child::Expr(Expr { node: Node::Local(own), .. }) if *own == local);
        self.body.iter().any(|stmt| Child::Stmt(stmt).any(is_it))
    }

    /// Whether `given` are just its own arguments, as it got them.
    pub fn are_own_arguments(&self, given: &[Expr]) -> bool {
        let changed = written(&self.body);
        let is_own = |(at, expr): (usize, &Expr)| matches!(expr.node, Node::Local(local) if local == at);
        given.len() == self.arity
            && given.iter().enumerate().all(is_own)
            && changed.iter().all(|&own| own >= self.arity)
    }
}

#[derive(Clone)]
pub struct Local {
    /// Empty for a temporary.
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    /// A number, or an address in the pool.
    Const(i64),
    Local(LocalId),
    Global(usize),
    Binary(Op, Box<[Expr; 2]>),
    /// The condition is 0 or 1.
    If(Box<[Expr; 3]>),
    Len(Box<Expr>),
    /// The word at an index, which is checked.
    At(Box<[Expr; 2]>),
    Prim(Prim, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    Block(Vec<Stmt>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

const SYMBOLS: [(Op, &str); 18] = {
    use Op::*;
    [
        (Add, "+"),
        (Sub, "-"),
        (Mul, "*"),
        (Div, "//"),
        (Mod, "%"),
        (Shl, "<<"),
        (Shr, ">>"),
        (And, "&"),
        (Or, "|"),
        (Xor, "^"),
        (Min, "min"),
        (Max, "max"),
        (Eq, "=="),
        (Ne, "!="),
        (Lt, "<"),
        (Le, "<="),
        (Gt, ">"),
        (Ge, ">="),
    ]
};

impl Op {
    pub fn from_symbol(symbol: &str) -> Option<Op> {
        SYMBOLS.iter().find(|entry| entry.1 == symbol).map(|entry| entry.0)
    }

    pub fn symbol(self) -> &'static str {
        SYMBOLS[self as usize].1
    }

    pub fn compares(self) -> bool {
        self as u8 >= Op::Eq as u8
    }

    /// Python's result; `None` for an overflow, a division by zero or a negative shift.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Op::Add => a.checked_add(b)?,
            Op::Sub => a.checked_sub(b)?,
            Op::Mul => a.checked_mul(b)?,
            Op::Div => a.checked_div(b).map(|_| num_integer::div_floor(a, b))?,
            Op::Mod if b == -1 => 0,
            Op::Mod => a.checked_rem(b).map(|_| num_integer::mod_floor(a, b))?,
            Op::Shl | Op::Shr if b < 0 => return None,
            Op::Shl if a == 0 => 0,
            Op::Shl => i64::try_from(i128::from(a) << b.min(64)).ok()?,
            Op::Shr => a >> b.min(63),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::Eq => (a == b).into(),
            Op::Ne => (a != b).into(),
            Op::Lt => (a < b).into(),
            Op::Le => (a <= b).into(),
            Op::Gt => (a > b).into(),
            Op::Ge => (a >= b).into(),
        })
    }
}

/// What the runtime does for every machine. The arguments are in brackets where the name does not give them.
#[derive(Clone, Debug, PartialEq)]
pub enum Prim {
    Abs,
    Pow,
    PowMod,
    Gcd,
    Isqrt,
    Popcount,
    BitLength,
    IsPrime,
    Divisors,
    Digits,
    /// A list, tuple or range of the arguments.
    List,
    /// (first, step, count), as a list.
    Progression,
    Concat,
    Repeat,
    /// (list, from, to), both within the list.
    Slice,
    /// (list, from, to, step), as Python's slice.
    Stride,
    Reversed,
    Sorted,
    Distinct,
    /// (list, bits): the elements that the bits pick.
    Subset,
    /// (n, edges, directed)
    Adjacency,
    Transpose,
    /// -1, 0 or 1.
    Compare,
    /// (list, element): the first index, or -1.
    Find,
    Count,
    FindText,
    CountText,
    Replace,
    /// (separator, texts)
    Join,
    /// The arguments as text, one after another.
    Format,
    Char,
    Ord,
    /// (text, base)
    ParseInt,
    /// (text, alphabet): an error if a character is not in it.
    CheckText,
    Copy {
        deep: bool,
    },
    /// (keys): a hash table from each key to its indices.
    Group,
    /// (group, keys, key, count): the indices below `count` that may have this key.
    Matches,
    /// An error; each `{}` stands for an argument.
    Fail(Arc<str>),
    /// Whether no move has been emitted.
    Stuck,
    Write,
    /// Of a position, in which a list in place of a value makes a sum.
    Ask(Query),
    /// Only the checker knows these: finished rules have none.
    Note(super::sharing::Note),
}

/// A call of the solver from `output`.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Outcome,
    Winner,
    Plies,
    Grundy,
    Score,
    WinningMoves,
    WinningChoices(Arc<str>),
    /// These choices of the best move, as words.
    BestChoices(Arc<[String]>),
    /// The query at the start of another game. In place of the state it takes these variables, among them a param.
    With(Arc<Query>, Arc<[usize]>),
    /// The next word of the answer that `accept` judges. They take no state.
    ReadInt,
    ReadWord,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Assign(LocalId, Expr),
    Change(Change),
    Eval(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Expr),
    /// One try at a move. `Require`, `Admit` and `Emit` leave the innermost.
    Attempt(Vec<Stmt>),
    Require(Expr),
    /// As `Require`, for whether the new position exists.
    Admit(Expr),
    Emit(Box<Emit>),
    /// Sets the value of an ending, for the player to move.
    Conclude(Expr),
}

/// An edit in place of the list at `path` below `local`.
#[derive(Clone, Debug)]
pub struct Change {
    pub local: LocalId,
    pub path: Vec<Expr>,
    pub edit: Edit,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// (index, word)
    Set,
    /// (word)
    Append,
    /// (index)
    Delete,
    /// (from, to, list)
    Splice,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// `None` repeats until a `Break`.
    pub counter: Option<Counter>,
    pub body: Vec<Stmt>,
    /// Where the body allocates: the lists that outlive a round. All else that it made can be freed.
    pub survivors: Option<Vec<LocalId>>,
}

/// Counts up by one; both ends are included. The body does not assign to `local`.
#[derive(Clone, Debug)]
pub struct Counter {
    pub local: LocalId,
    pub from: Expr,
    pub to: Expr,
    /// Whether this loop lists the choices of a move, so that no round affects another.
    pub is_choice: bool,
}

#[derive(Clone, Debug)]
pub struct Emit {
    /// An index into `Rules::moves`.
    pub family: usize,
    pub choices: Vec<Expr>,
    pub again: Expr,
    pub gain: Expr,
    /// A position; or, for a split, one list of parts.
    pub next: Vec<Expr>,
    pub split: bool,
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Expr::constant(value, Type::Int)
    }
}

impl Expr {
    pub fn new(node: Node, ty: Type) -> Self {
        Self { node, ty, span: Span::default() }
    }

    pub fn constant(value: i64, ty: Type) -> Self {
        Self::new(Node::Const(value), ty)
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(value.into(), Type::Bool)
    }

    pub fn prim(prim: Prim, arguments: impl Into<Vec<Expr>>, ty: Type) -> Self {
        Self::new(Node::Prim(prim, arguments.into()), ty)
    }

    pub fn fail(message: &str, arguments: impl Into<Vec<Expr>>) -> Self {
        Self::prim(Prim::Fail(message.into()), arguments, Type::Never)
    }

    pub fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn as_const(&self) -> Option<i64> {
        if let Node::Const(value) = self.node { Some(value) } else { None }
    }

    /// The arguments, if this is a call of `prim`.
    pub fn as_prim(&self, prim: &Prim) -> Option<&[Expr]> {
        match &self.node {
            Node::Prim(own, arguments) if own == prim => Some(arguments),
            _ => None,
        }
    }

    /// Whether reading it twice is free and has no effect.
    pub fn is_plain(&self) -> bool {
        matches!(self.node, Node::Const(_) | Node::Local(_) | Node::Global(_))
    }

    pub fn op(self, op: Op, other: impl Into<Expr>) -> Self {
        let other = other.into();
        let logical = matches!(op, Op::And | Op::Or | Op::Xor | Op::Min | Op::Max) && self.ty == Type::Bool;
        let ty = if op.compares() || logical && other.ty == Type::Bool { Type::Bool } else { Type::Int };
        match (self.as_const(), op, other.as_const()) {
            (Some(a), _, Some(b)) if let Some(value) = op.apply(a, b) => Self::constant(value, ty),
            (_, Op::Add | Op::Sub, Some(0)) | (_, Op::Mul | Op::Div, Some(1)) if self.ty == ty => self,
            (Some(0), Op::Add, _) if other.ty == ty => other,
            _ => Self::new(Node::Binary(op, [self, other].into()), ty),
        }
    }

    pub fn select(self, then: Expr, otherwise: Expr) -> Self {
        let ty = then.ty.join(&otherwise.ty).unwrap_or(Type::Never);
        Self::new(Node::If([self, then, otherwise].into()), ty)
    }

    pub fn and(self, other: Expr) -> Self {
        if self.as_const() == Some(1) { other } else { self.select(other, Self::truth(false)) }
    }

    pub fn or(self, other: Expr) -> Self {
        if self.as_const() == Some(0) { other } else { self.select(Self::truth(true), other) }
    }

    pub fn not(self) -> Self {
        self.op(Op::Eq, Self::truth(false))
    }

    pub fn len(self) -> Self {
        Self::new(Node::Len(self.into()), Type::Int)
    }

    /// The word at `index`.
    pub fn at(self, index: impl Into<Expr>) -> Self {
        let index = index.into();
        let ty = self.ty.word(index.as_const().unwrap_or(0).to_index()).clone();
        Self::new(Node::At([self, index].into()), ty)
    }

    /// The element at `index`, which for text is text.
    pub fn element(self, index: impl Into<Expr>) -> Self {
        if self.ty == Type::Text { self.at(index).character() } else { self.at(index) }
    }

    /// The same at a known place, where a tuple may have a type of its own.
    pub fn known_element(self, index: i64) -> Self {
        let ty = if self.ty == Type::Text { Type::Text } else { self.ty.field(index.to_index()).clone() };
        self.element(index).typed(ty)
    }

    /// The text with this one code.
    pub fn character(self) -> Self {
        Self::prim(Prim::Char, [self], Type::Text)
    }

    /// Gives `span` to this expression and to those inside it that have none.
    pub fn placed(mut self, span: Span) -> Self {
        self.place(span);
        self
    }

    fn place(&mut self, span: Span) {
        if self.span == Span::default() {
            self.span = span;
            self.children_mut(&mut |child| match child {
                Child::Expr(expr) => expr.place(span),
                Child::Stmt(stmt) => stmt.place(span),
            });
        }
    }
}

impl Stmt {
    pub fn place(&mut self, span: Span) {
        self.children_mut(&mut |child| match child {
            Child::Expr(expr) => expr.place(span),
            Child::Stmt(stmt) => stmt.place(span),
        });
    }

    pub fn when(condition: Expr, then: Stmt) -> Stmt {
        Stmt::If(condition, vec![then], Vec::new())
    }
}

pub enum Child<E, S> {
    Expr(E),
    Stmt(S),
}

/// Defines the visit of a node's children once for `&` and once for `&mut`.
macro_rules! children {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Expr {
            pub fn $name<'a>(&'a $($mutable)? self, visit: &mut dyn FnMut(Child<&'a $($mutable)? Expr, &'a $($mutable)? Stmt>)) {
                match & $($mutable)? self.node {
                    Node::Const(_) | Node::Local(_) | Node::Global(_) => {}
                    Node::Binary(_, pair) | Node::At(pair) => pair.$iter().map(Child::Expr).for_each(visit),
                    Node::If(parts) => parts.$iter().map(Child::Expr).for_each(visit),
                    Node::Len(list) => visit(Child::Expr(list)),
                    Node::Prim(_, given) | Node::Call(_, given) => given.$iter().map(Child::Expr).for_each(visit),
                    Node::Block(body, value) => body.$iter().map(Child::Stmt).chain([Child::Expr(& $($mutable)? **value)]).for_each(visit),
                }
            }
        }

        impl Stmt {
            pub fn $name<'a>(&'a $($mutable)? self, visit: &mut dyn FnMut(Child<&'a $($mutable)? Expr, &'a $($mutable)? Stmt>)) {
                use Stmt::*;
                match self {
                    Break | Continue => {}
                    Assign(_, e) | Eval(e) | Return(e) | Require(e) | Admit(e) | Conclude(e) => visit(Child::Expr(e)),
                    Change(change) => change.path.$iter().chain(change.arguments.$iter()).map(Child::Expr).for_each(visit),
                    If(condition, then, otherwise) => {
                        visit(Child::Expr(condition));
                        then.$iter().chain(otherwise).map(Child::Stmt).for_each(visit);
                    }
                    Loop(repeat) => {
                        if let Some(Counter { from, to, .. }) = & $($mutable)? repeat.counter {
                            [from, to].map(Child::Expr).into_iter().for_each(&mut *visit);
                        }
                        repeat.body.$iter().map(Child::Stmt).for_each(visit);
                    }
                    Attempt(body) => body.$iter().map(Child::Stmt).for_each(visit),
                    Emit(emit) => {
                        let own = [& $($mutable)? emit.again, & $($mutable)? emit.gain];
                        emit.choices.$iter().chain(own).chain(emit.next.$iter()).map(Child::Expr).for_each(visit);
                    }
                }
            }
        }
    };
}

children!(children, iter);
children!(children_mut, iter_mut, mut);

pub type Item<'a> = Child<&'a Expr, &'a Stmt>;

impl<'a> Item<'a> {
    /// Whether `test` holds of this or of anything inside it.
    pub fn any(self, test: impl Fn(Item<'a>) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |item| found |= test(item));
        found
    }

    /// Visits this and everything inside it.
    pub fn walk(self, visit: &mut dyn FnMut(Item<'a>)) {
        match self {
            Child::Expr(expr) => {
                visit(Child::Expr(expr));
                expr.children(&mut |child| child.walk(visit));
            }
            Child::Stmt(stmt) => {
                visit(Child::Stmt(stmt));
                stmt.children(&mut |child| child.walk(visit));
            }
        }
    }
}

pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(Item<'a>)) {
    body.iter().for_each(|stmt| Child::Stmt(stmt).walk(visit));
}

/// The locals that `body` assigns to or changes.
pub fn written(body: &[Stmt]) -> Vec<LocalId> {
    let mut locals = Vec::new();
    walk(body, &mut |item| match item {
        Child::Stmt(Stmt::Assign(local, _) | Stmt::Change(Change { local, .. })) => locals.push(*local),
        Child::Stmt(Stmt::Loop(repeat)) => locals.extend(repeat.counter.as_ref().map(|counter| counter.local)),
        _ => {}
    });
    locals.sort_unstable();
    locals.dedup();
    locals
}

/// `roots` and every function that they call, directly or not.
pub fn reachable(functions: &[Function], roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
    let mut seen = hashbrown::HashSet::new();
    let mut found = Vec::new();
    let mut todo: Vec<FunctionId> = roots.into_iter().collect();
    while let Some(function) = todo.pop() {
        if seen.insert(function) {
            found.push(function);
            todo.extend(&functions[function].callees);
        }
    }
    found
}
