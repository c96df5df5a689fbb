//! A position that is asked about: one part, or a sum of several.

/// Each part is the words of its state variables (see `Value::pack`) and then the player to move, which in an
/// impartial game is always 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    words: Vec<i64>,
    ends: Vec<usize>,
    /// The player to move, also in an impartial game.
    pub turn: i64,
}

impl Position {
    #[cfg(test)]
    pub fn of_part(part: &[i64], turn: i64) -> Self {
        Self { words: part.to_vec(), ends: vec![part.len()], turn }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.ends.clear();
    }

    /// Adds the part that `write` appends.
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<i64>)) {
        write(&mut self.words);
        self.ends.push(self.words.len());
    }

    pub fn part(&self, index: usize) -> &[i64] {
        &self.words[if index == 0 { 0 } else { self.ends[index - 1] }..self.ends[index]]
    }

    pub fn parts(&self) -> impl ExactSizeIterator<Item = &[i64]> + Clone {
        (0..self.ends.len()).map(|index| self.part(index))
    }

    /// Its only part, unless it is a sum.
    pub fn single(&self) -> Option<&[i64]> {
        (self.ends.len() == 1).then_some(&self.words)
    }

    /// The position after `played` in the part at `index`.
    pub fn after(&self, index: usize, played: &super::Move) -> Position {
        let mut next = Position { turn: self.turn ^ i64::from(!played.again), ..Position::default() };
        let parts =
            self.parts().take(index).chain(played.parts.iter().map(Vec::as_slice)).chain(self.parts().skip(index + 1));
        parts.for_each(|part| next.push(|words| words.extend(part)));
        next
    }
}
