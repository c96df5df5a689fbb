//! How a method stops without an answer.

use crate::error::{Cause, Error};
use crate::symbolic::Declined;

pub enum Halt {
    /// The method does not apply, or has found out on the way that it does not. Another may.
    Declined(Box<Declined>),
    /// It has done all the work that this question is worth, and may still answer another.
    OutOfWork,
    /// No method can go on.
    Failed(Error),
}

pub type Attempt<T> = Result<T, Halt>;

impl Halt {
    pub fn declined(why: &str) -> Self {
        Declined::from(why).into()
    }

    /// Makes running out of memory a reason to try another method.
    pub fn unless_out_of_room(self) -> Self {
        match self {
            Halt::Failed(error) if error.cause() == Cause::Memory => Halt::declined("it does not fit in memory"),
            other => other,
        }
    }
}

impl From<Declined> for Halt {
    fn from(why: Declined) -> Self {
        Halt::Declined(Box::new(why))
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Halt::Failed(error)
    }
}

impl crate::limits::Stop for Halt {
    fn is_end_of_allowance(&self) -> bool {
        matches!(self, Halt::Failed(error) if error.is_end_of_allowance())
    }
}
