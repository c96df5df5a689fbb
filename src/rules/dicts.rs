//! Dicts. One is kept as a tuple of lists: its keys in order of insertion, their values, a hash table of their places,
//! and in a `defaultdict` the one value that a new key gets.

use super::Type;
use super::builtins::only_named;
use super::checker::{Checked, Checker, advise, error};
use super::expressions::{list_of, mismatch, tuple};
use super::ir::{Edit, Expr, Op, Prim, Stmt};
use super::places::Place;
use super::sequences::Sequence;
use super::sharing::{Note, noted};
use super::types::{Container, Missing};
use crate::syntax::Span;
use crate::syntax::tree::{self, Arguments, Name};

pub const KEYS: i64 = 0;
pub const VALUES: i64 = 1;
const SLOTS: i64 = 2;
const DEFAULT: i64 = 3;

/// Hashes are taken modulo this prime, so that no step overflows.
const HASH_MODULUS: i64 = (1 << 31) - 1;
const HASH_MULTIPLIER: i64 = 1_327_217_885;

pub fn dict_type(missing: Missing, key: Type, value: Type) -> Type {
    let mut lists = vec![key, value.clone(), Type::Int];
    if missing == Missing::IsAdded {
        lists.push(value);
    }
    Container::Dict(missing).of(Type::Tuple(lists.into_iter().map(Type::list).collect()))
}

pub fn missing_of(dict: &Expr) -> Option<Missing> {
    if let Some(Container::Dict(missing)) = dict.ty.container() { Some(missing) } else { None }
}

/// `default` is a list of the one value that a new key gets.
fn empty_dict(missing: Missing, default: Option<Expr>) -> Expr {
    let value = if missing == Missing::IsZero { Type::Int } else { Type::Never };
    let ty = dict_type(missing, Type::Never, default.as_ref().map_or(value, |default| default.ty.word(0).clone()));
    let lists = (0..3).map(|at| list_of(Vec::new()).typed(ty.word(at).clone()));
    Expr::prim(Prim::List, lists.chain(default).collect::<Vec<_>>(), ty.clone())
}

/// The value that a `defaultdict` makes for a new key.
fn default_of(dict: Expr) -> Expr {
    noted(Note::Duplicate, dict.at(DEFAULT).at(0), [])
}

/// The key of a lookup, and its place among the keys, or -1.
struct Lookup {
    key: Expr,
    at: Expr,
}

impl Lookup {
    fn is_missing(&self) -> Expr {
        self.at.clone().op(Op::Lt, 0)
    }

    fn failure(&self) -> Expr {
        Expr::fail("the dict has no key {}", [self.key.clone()])
    }
}

impl Checker<'_> {
    /// `dict(...)`, `Counter(...)` or `defaultdict(...)`.
    pub fn new_dict(&mut self, missing: Missing, given: &Arguments, span: Span) -> Checked<Expr> {
        let (mut dict, sources) = match (missing, given.plain.split_first()) {
            (Missing::IsAdded, Some((factory, rest))) => (empty_dict(missing, Some(self.default_from(factory)?)), rest),
            (Missing::IsAdded, None) => {
                return advise(span, "a `defaultdict` needs its default", "write `defaultdict(int)`");
            }
            _ => (empty_dict(missing, None), &given.plain[..]),
        };
        match sources {
            [] => {}
            [source] => dict = self.updated(dict, source, 1)?,
            _ => return error(span, "a dict is made from one dict, or one list of pairs"),
        }
        if given.named.is_empty() {
            return Ok(dict);
        }
        let mut pairs = Vec::new();
        for (name, value) in &given.named {
            pairs.push(tuple(vec![self.text(&name.text), self.value(value)?]));
        }
        Ok(self.library("_dict_with", [dict, list_of(pairs)], span))
    }

    /// `dict` after its method `update`; a `Counter` counts with this `sign`.
    fn updated(&mut self, dict: Expr, source: &tree::Expr, sign: i64) -> Checked<Expr> {
        let span = source.span;
        let source = self.drained(source).and_then(|source| self.built(source))?;
        Ok(match (missing_of(&dict), source.ty.is_dict()) {
            (Some(Missing::IsZero), true) => self.library("_counts_added", [dict, source, sign.into()], span),
            (Some(Missing::IsZero), false) => self.library("_counted", [dict, source, sign.into()], span),
            (_, true) => self.merged(dict, source, span),
            (_, false) => self.library("_dict_with", [dict, source], span),
        })
    }

    fn merged(&mut self, dict: Expr, other: Expr, span: Span) -> Expr {
        let pairs = self.library("_dict_items", [other], span);
        self.library("_dict_with", [dict, pairs], span)
    }

    /// `None` if these dicts do not have the operator.
    pub fn dict_operation(&mut self, operator: &str, left: &Expr, right: &Expr, span: Span) -> Option<Expr> {
        let are_counters = [left, right].iter().all(|side| missing_of(side) == Some(Missing::IsZero));
        let helper = match (operator, are_counters) {
            ("==", true) => "_counter_equals",
            ("==", false) => "_dict_equals",
            ("+", true) => "_counter_sum",
            ("-", true) => "_counter_difference",
            ("|", true) => "_counter_union",
            ("&", true) => "_counter_intersection",
            ("|", false) => return Some(self.merged(left.clone(), right.clone(), span)),
            _ => return None,
        };
        Some(self.library(helper, [left.clone(), right.clone()], span))
    }

    /// A number from 0 up that equal values share.
    pub fn hash(&mut self, value: Expr) -> Checked<Expr> {
        let mix =
            |hash: Expr, part: Expr| hash.op(Op::Add, part).op(Op::Mul, HASH_MULTIPLIER).op(Op::Mod, HASH_MODULUS);
        if !value.ty.on_heap() {
            return Ok(mix(0.into(), value.op(Op::Mod, HASH_MODULUS)));
        }
        let value = self.bind(value.clone().typed(value.ty.kept().clone()));
        let hash = self.temporary(1.into());
        let add = |checker: &mut Self, part: Expr| {
            let part = checker.hash(part)?;
            checker.set(hash, mix(checker.local(hash), part));
            Ok(())
        };
        match value.ty.clone() {
            Type::Tuple(fields) => (0..fields.len() as i64).try_for_each(|at| add(self, value.clone().at(at)))?,
            _ => {
                let places = Sequence::of_places(&value);
                self.walk(places, false, |checker, at| add(checker, value.at(at)))?;
            }
        }
        Ok(self.local(hash))
    }

    /// `dict` is reusable.
    fn look_up(&mut self, dict: &Expr, key: Expr) -> Checked<Lookup> {
        let span = key.span;
        let key = self.comparable(key, span)?;
        let keys = dict.clone().at(KEYS);
        if keys.ty.word(0).join(&key.ty).is_none() {
            return mismatch(span, &format!("a key of the type `{}`", keys.ty.word(0)), &key.ty);
        }
        self.check_same_kind(keys.ty.word(0), &key.ty, span)?;
        let key = self.bind(key);
        let at = self.infallible("_place_of", [keys, dict.clone().at(SLOTS), key.clone()], span);
        let at = self.snapshot(noted(Note::PlaceOfKey, at, [key.clone()]));
        Ok(Lookup { key, at })
    }

    pub fn dict_holds(&mut self, dict: Expr, key: Expr) -> Checked<Expr> {
        let key = self.bind(key);
        let dict = self.reusable(dict);
        Ok(self.look_up(&dict, key)?.is_missing().not())
    }

    /// `dict[key]`, which adds no key.
    pub fn dict_value(&mut self, dict: Expr, key: &tree::Expr) -> Checked<Expr> {
        let dict = self.reusable(dict);
        let key = self.value(key)?;
        let lookup = self.look_up(&dict, key)?;
        let found = dict.clone().at(VALUES).at(lookup.at.clone());
        Ok(match missing_of(&dict) {
            Some(Missing::IsAdded) => lookup.is_missing().select(default_of(dict), found),
            Some(Missing::IsZero) => lookup.is_missing().select(0.into(), found),
            _ => {
                self.emit(Stmt::when(lookup.is_missing(), Stmt::Eval(lookup.failure())));
                found
            }
        })
    }

    /// `dict.get(key, default)`
    pub fn dict_get(&mut self, dict: Expr, key: &tree::Expr, default: &tree::Expr) -> Checked<Expr> {
        let dict = self.reusable(dict);
        let key = self.value(key)?;
        let lookup = self.look_up(&dict, key)?;
        let otherwise = self.value(default)?;
        let otherwise = self.bind(otherwise);
        self.either(lookup.is_missing(), otherwise, dict.at(VALUES).at(lookup.at), default.span)
    }

    /// Adds a key that the dict at `place` lacks.
    fn add_entry(&mut self, place: &Place, key: &Expr, value: Expr) -> Checked<()> {
        let value = self.fitted(&place.at(VALUES), value)?;
        self.change(&place.at(VALUES), Edit::Append, vec![value.clone()], Type::list(value.ty))?;
        self.change(&place.at(KEYS), Edit::Append, vec![key.clone()], Type::list(key.ty.clone()))?;
        let [keys, slots] = [KEYS, SLOTS].map(|list| self.contents(&place.at(list)));
        let (rebuild, ()) = self.collect(|checker| checker.rebuild_slots(place))?;
        let (enter, ()) = self.collect(|checker| {
            let slot = checker.infallible("_slot_of", [keys.clone(), slots.clone(), key.clone()], place.span);
            let slot = checker.snapshot(slot);
            checker.set_element(&place.at(SLOTS), slot, keys.clone().len().op(Op::Sub, 1))
        })?;
        self.emit(Stmt::If(keys.len().op(Op::Mul, 2).op(Op::Gt, slots.len()), rebuild, enter));
        Ok(())
    }

    fn rebuild_slots(&mut self, place: &Place) -> Checked<()> {
        let slots = self.infallible("_slots_for", [self.contents(&place.at(KEYS))], place.span);
        self.replace(&place.at(SLOTS), slots.typed(Type::list(Type::Int)))
    }

    /// The place of the value for `key`. A key that is missing gets `default`, or else what its dict gives it.
    pub fn entry(&mut self, place: &Place, key: Expr, default: Option<Expr>) -> Checked<Place> {
        let dict = self.contents(place);
        let lookup = self.look_up(&dict, key)?;
        let default = default.or(match missing_of(&dict) {
            Some(Missing::IsAdded) => Some(default_of(dict.clone())),
            Some(Missing::IsZero) => Some(0.into()),
            _ => None,
        });
        let at = self.temporary(lookup.at.clone());
        let (add, ()) = self.collect(|checker| match default {
            Some(default) => {
                checker.set(at, noted(Note::PlaceOfKey, dict.at(KEYS).len(), [lookup.key.clone()]));
                checker.add_entry(place, &lookup.key, default)
            }
            None => {
                checker.emit(Stmt::Eval(lookup.failure()));
                Ok(())
            }
        })?;
        self.emit(Stmt::If(lookup.is_missing(), add, Vec::new()));
        Ok(place.at(VALUES).at(self.local(at)))
    }

    /// `dict[key] = value`, where `value` has been worked out.
    pub fn set_entry(&mut self, place: &Place, key: Expr, value: Expr) -> Checked<()> {
        let lookup = self.look_up(&self.contents(place), key)?;
        let (add, ()) = self.collect(|checker| {
            let entry = checker.contents(&place.at(VALUES).at(lookup.at.clone()));
            checker.emit(Stmt::Eval(noted(Note::Vacant, entry, [])));
            checker.add_entry(place, &lookup.key, value.clone())
        })?;
        let (set, ()) = self.collect(|checker| checker.store_element(&place.at(VALUES), lookup.at.clone(), value))?;
        self.emit(Stmt::If(lookup.is_missing(), add, set));
        Ok(())
    }

    fn remove_entry(&mut self, place: &Place, at: &Expr) -> Checked<()> {
        self.before_reordering(&place.at(VALUES));
        for list in [place.at(KEYS), place.at(VALUES)] {
            self.change(&list, Edit::Delete, vec![at.clone()], self.contents(&list).ty)?;
        }
        self.rebuild_slots(place)
    }

    /// Removes `key` and gives its value. One that is missing gives `default`, and is an error without.
    pub fn pop_entry(&mut self, place: &Place, key: Expr, default: Option<Expr>) -> Checked<Expr> {
        let lookup = self.look_up(&self.contents(place), key)?;
        let found = self.contents(&place.at(VALUES)).at(lookup.at.clone());
        let value = self.either(lookup.is_missing(), default.unwrap_or_else(|| lookup.failure()), found, place.span)?;
        let value = self.snapshot(value);
        let (remove, ()) = self.collect(|checker| checker.remove_entry(place, &lookup.at))?;
        let entry = self.contents(&place.at(VALUES).at(lookup.at.clone()));
        self.emit(Stmt::If(lookup.is_missing().not(), remove, vec![Stmt::Eval(noted(Note::Vacant, entry, []))]));
        Ok(value)
    }

    /// A call of a method that changes the dict at `place`.
    pub fn change_dict(&mut self, place: &Place, method: &Name, given: &Arguments) -> Checked<Option<Expr>> {
        only_named(given, &method.text, &[])?;
        let dict = self.contents(place);
        match (&*method.text, &given.plain[..]) {
            ("pop", [_] | [_, _]) => {
                let mut values = self.values(&given.plain)?;
                let default = values.split_off(1).pop().map(|default| self.bind(default));
                return self.pop_entry(place, values.remove(0), default).map(Some);
            }
            ("setdefault", [key, default]) => {
                let entry = self.entry_with_default(place, key, default)?;
                return Ok(Some(self.contents(&entry)));
            }
            ("popitem", []) => {
                let last = self.snapshot(dict.clone().at(KEYS).len().op(Op::Sub, 1));
                self.emit(Stmt::when(
                    last.clone().op(Op::Lt, 0),
                    Stmt::Eval(Expr::fail("`popitem` from an empty dict", [])),
                ));
                let pair =
                    self.snapshot(tuple([KEYS, VALUES].map(|list| dict.clone().at(list).at(last.clone())).into()));
                self.remove_entry(place, &last)?;
                return Ok(Some(pair));
            }
            ("clear", []) => {
                self.before_reordering(&place.at(VALUES));
                for list in [KEYS, VALUES, SLOTS].map(|list| place.at(list)) {
                    self.replace(&list, list_of(Vec::new()).typed(self.contents(&list).ty))?;
                }
            }
            (name @ ("update" | "subtract"), [source])
                if name == "update" || missing_of(&dict) == Some(Missing::IsZero) =>
            {
                let updated = self.updated(dict, source, if name == "update" { 1 } else { -1 })?;
                self.replace(place, updated)?;
            }
            ("pop" | "setdefault" | "popitem" | "clear" | "update", _) => {
                return error(method.span, format!("`{}` is given the wrong number of arguments", method.text));
            }
            _ => return self.unknown_method(method, &dict.ty),
        }
        Ok(None)
    }

    /// The place that `setdefault` gives.
    pub fn entry_with_default(&mut self, place: &Place, key: &tree::Expr, default: &tree::Expr) -> Checked<Place> {
        let key = self.value(key)?;
        let key = self.bind(key);
        let default = self.value(default)?;
        let default = self.bind(default);
        self.entry(place, key, Some(default))
    }
}
