//! Text to a tree with spans.

mod declarations;
mod expressions;
mod lexer;
mod parser;
mod source;
mod statements;
pub mod tree;

pub use parser::parse;
pub use source::{Source, Span, decode, plain};
