//! The types of expressions, and the declared types of params and state.

use super::ir::{Expr, Node};
use crate::interval::Interval;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of no value: an element of `[]`, or a call whose type is still being inferred.
    Never,
    Int,
    Bool,
    Outcome,
    Player,
    Text,
    /// Kept as `[first, step, count]`.
    Range,
    List(Arc<Type>),
    /// A tuple of mixed types.
    Tuple(Arc<[Type]>),
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(element.into())
    }

    /// Whether a value is the address of a list rather than a number.
    pub fn on_heap(&self) -> bool {
        matches!(self, Type::Text | Type::Range | Type::List(_) | Type::Tuple(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Int | Type::Bool | Type::Never)
    }

    /// The type of the word stored at `index`; for text, that is a character's code.
    pub fn word(&self, index: usize) -> &Type {
        match self {
            Type::List(element) => element,
            Type::Tuple(fields) => &fields[index],
            Type::Never => &Type::Never,
            _ => &Type::Int,
        }
    }

    /// Whether some of its words are addresses.
    pub fn is_nested(&self) -> bool {
        match self {
            Type::List(element) => element.on_heap(),
            Type::Tuple(fields) => fields.iter().any(Type::on_heap),
            _ => false,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Type::List(element) => 1 + element.size(),
            Type::Tuple(fields) => 1 + fields.iter().map(Type::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// The least type that holds the values of both.
    pub fn join(&self, other: &Type) -> Option<Type> {
        use Type::*;
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Never, any) | (any, Never) => Some(any.clone()),
            (Int, Bool) | (Bool, Int) => Some(Int),
            (List(a), List(b)) => a.join(b).map(Type::list),
            (Range, List(element)) | (List(element), Range) => element.join(&Int).map(Type::list),
            (Tuple(a), Tuple(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect::<Option<_>>().map(Tuple)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Never => f.write_str("_"),
            Type::Int => f.write_str("int"),
            Type::Bool => f.write_str("bool"),
            Type::Outcome => f.write_str("outcome"),
            Type::Player => f.write_str("player"),
            Type::Text => f.write_str("str"),
            Type::Range => f.write_str("range"),
            Type::List(element) => write!(f, "list[{element}]"),
            Type::Tuple(fields) => write!(f, "({})", fields.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// A declared type, whose numbers are `N` and whose alphabets are `A`.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain<N = i64, A = Vec<char>> {
    Int { low: Option<N>, high: Option<N> },
    Bool,
    List { element: Box<Domain<N, A>>, len: Option<N>, bag: bool },
    Text { alphabet: Option<A>, len: Option<N> },
}

impl<N, A> Domain<N, A> {
    pub fn ty(&self) -> Type {
        match self {
            Domain::Int { .. } => Type::Int,
            Domain::Bool => Type::Bool,
            Domain::List { element, .. } => Type::list(element.ty()),
            Domain::Text { .. } => Type::Text,
        }
    }

    pub fn len(&self) -> Option<&N> {
        match self {
            Domain::List { len, .. } | Domain::Text { len, .. } => len.as_ref(),
            _ => None,
        }
    }

    pub fn has_bag(&self) -> bool {
        matches!(self, Domain::List { element, bag, .. } if *bag || element.has_bag())
    }

    /// The type of a sum of such values.
    pub fn summed(self) -> Self {
        Domain::List { element: self.into(), len: None, bag: false }
    }
}

impl Domain {
    /// Its values, if they are single words.
    pub fn numbers(&self) -> Option<Interval> {
        match *self {
            Domain::Int { low, high } => Some(Interval::between(low, high)),
            Domain::Bool => Some(Interval::TRUTH),
            _ => None,
        }
    }
}

impl Domain<Expr, Expr> {
    /// The globals that its bounds are kept in.
    pub fn globals(&self) -> Vec<usize> {
        let (bounds, mut globals) = match self {
            Domain::Int { low, high } => ([low, high], Vec::new()),
            Domain::Bool => return Vec::new(),
            Domain::List { element, len, .. } => ([len, &None], element.globals()),
            Domain::Text { alphabet, len } => ([alphabet, len], Vec::new()),
        };
        for bound in bounds.into_iter().flatten() {
            if let Node::Global(global) = bound.node {
                globals.push(global);
            }
        }
        globals
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.len().map_or(String::new(), |len| format!("; {len}"));
        let bound = |bound: &Option<i64>| bound.map_or(String::new(), |bound| bound.to_string());
        match self {
            Domain::Int { low: None, high: None } => f.write_str("int"),
            Domain::Int { low, high } => write!(f, "{}..{}", bound(low), bound(high)),
            Domain::Bool => f.write_str("bool"),
            Domain::List { element, bag, .. } => write!(f, "{}[{element}{length}]", if *bag { "bag" } else { "list" }),
            Domain::Text { alphabet: None, .. } => f.write_str("str"),
            Domain::Text { alphabet: Some(letters), .. } => write!(f, "str[{:?}{length}]", String::from_iter(letters)),
        }
    }
}
