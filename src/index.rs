//! Numbers of 64 bits as indexes and lengths.
//!
//! On a target of 32 bits `as usize` drops the high bits, so that a huge number passes for a small one and gives a wrong
//! answer. Here it becomes the largest instead, which no check of a bound or of memory lets through. CI rejects the cast.

pub trait ToIndex {
    /// A number that is negative, or too large, gives one that is beyond any length.
    fn to_index(self) -> usize;

    /// A number that does not fit gives the nearest that does.
    fn to_offset(self) -> isize;
}

impl ToIndex for u64 {
    #[inline(always)]
    fn to_index(self) -> usize {
        self.try_into().unwrap_or(usize::MAX)
    }

    #[inline(always)]
    fn to_offset(self) -> isize {
        self.try_into().unwrap_or(isize::MAX)
    }
}

impl ToIndex for i64 {
    #[inline(always)]
    fn to_index(self) -> usize {
        self.cast_unsigned().to_index()
    }

    #[inline(always)]
    fn to_offset(self) -> isize {
        self.try_into().unwrap_or(if self < 0 { isize::MIN } else { isize::MAX })
    }
}

impl ToIndex for u128 {
    fn to_index(self) -> usize {
        self.try_into().unwrap_or(usize::MAX)
    }

    fn to_offset(self) -> isize {
        self.try_into().unwrap_or(isize::MAX)
    }
}

impl ToIndex for i128 {
    fn to_index(self) -> usize {
        self.cast_unsigned().to_index()
    }

    fn to_offset(self) -> isize {
        self.try_into().unwrap_or(if self < 0 { isize::MIN } else { isize::MAX })
    }
}
