//! What the terms of a law are composed from. Each step has a cost, which is about two thirds of the bits that it
//! takes to pick it; a law is the likelier to be true, the less it costs.

mod helpers;
pub mod lists;
pub mod numbers;
pub mod roots;
mod written;

pub type Cost = u32;
