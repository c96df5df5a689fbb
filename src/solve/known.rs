//! What the methods that solve many positions at once have left behind.

use super::value::Goal;
use std::any::Any;

/// Values that can be looked up.
pub trait Lookup: Any + Send + Sync {
    fn goals(&self) -> &[Goal];

    /// `goal` is one of its goals.
    fn value(&self, position: &[i64], goal: Goal) -> Option<i64>;

    /// Whether it was solved by a method that allows for cycles.
    fn is_cyclic(&self) -> bool {
        false
    }
}

struct Entry {
    /// The table's own, copied so that a lookup makes one indirect call.
    serves: enum_map::EnumMap<Goal, bool>,
    table: Box<dyn Lookup>,
}

impl Entry {
    fn is<T: Lookup>(&self) -> bool {
        (&*self.table as &dyn Any).is::<T>()
    }
}

#[derive(Default)]
pub struct Known(Vec<Entry>);

impl Known {
    #[inline]
    pub fn value(&self, position: &[i64], goal: Goal) -> Option<i64> {
        self.0.iter().filter(|entry| entry.serves[goal]).find_map(|entry| entry.table.value(position, goal))
    }

    pub fn is_cyclic(&self) -> bool {
        self.0.iter().any(|entry| entry.table.is_cyclic())
    }

    pub fn add(&mut self, table: impl Lookup) {
        let serves = enum_map::EnumMap::from_fn(|goal| table.goals().contains(&goal));
        self.0.push(Entry { serves, table: Box::new(table) });
    }

    /// Frees the memory of a table, before a larger one is made.
    pub fn remove<T: Lookup>(&mut self, goal: Goal) {
        self.0.retain(|entry| !(entry.serves[goal] && entry.is::<T>()));
    }

    pub fn get<T: Lookup>(&self) -> Option<&T> {
        self.0.iter().find_map(|entry| (&*entry.table as &dyn Any).downcast_ref())
    }

    /// The table of a method that lets it grow from question to question.
    pub fn growing<T: Lookup + Default>(&mut self) -> &mut T {
        if self.get::<T>().is_none() {
            self.add(T::default());
        }
        let mut tables = self.0.iter_mut().filter_map(|entry| (&mut *entry.table as &mut dyn Any).downcast_mut());
        tables.next().expect("it has just been added")
    }
}
