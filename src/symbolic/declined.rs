//! Why rules lack a shape that was looked for.

/// The reason, in words for the trace. Nothing is decided by them.
#[derive(Clone, Debug)]
pub struct Declined(pub String);

impl From<&str> for Declined {
    fn from(why: &str) -> Self {
        Self(why.into())
    }
}
