//! The partizan values of positions: by the Grundy value, on ground rules, or by a search on the machine.

use super::halt::Halt;
use super::methods::pruned::{self, Valuer};
use super::solver::Solver;
use super::store::{Id, Store, UNSOLVED};
use super::trace::Event;
use super::value::Goal;
use crate::error::{Cause, Error, Result};
use crate::limits::{Budget, Claim};
use crate::machine::{Machine, Part, Player};
use crate::partizan::{Atom, FormId, Forms, Options, Side};
use crate::rules::{LOSE, WIN};

/// The value of a position whose options are being searched.
const OPEN: i64 = -1;

/// What a solver keeps of partizan values.
pub struct Valuation {
    forms: Forms,
    search: FormSearch,
    grounded: Option<Box<dyn Valuer>>,
    /// Whether ground rules have been tried in vain.
    is_ungroundable: bool,
}

/// One part of what a move leaves.
#[derive(Clone, Copy)]
struct Edge {
    side: Side,
    /// `None` for a split that leaves nothing.
    to: Option<Id>,
    /// Whether it is a further part of the move that the edge before it belongs to.
    is_further: bool,
}

struct Frame {
    id: Id,
    first_edge: usize,
    next_edge: usize,
}

/// Depth-first search over the moves of both players. Positions are kept with the first to move.
struct FormSearch {
    store: Store,
    path: Vec<Frame>,
    edges: Vec<Edge>,
    words: Vec<i64>,
    claim: Claim,
}

impl FormSearch {
    fn new(machine: &Machine, budget: &Budget) -> Result<Self> {
        let store = Store::new(&machine.instance.domains, budget)?;
        Ok(Self { store, path: Vec::new(), edges: Vec::new(), words: Vec::new(), claim: budget.claim() })
    }

    fn intern(&mut self, part: &Part) -> Result<Id> {
        self.words.clear();
        self.words.extend(part.with_turn(Player::First));
        self.store.intern(&self.words)
    }

    fn load(&mut self, id: Id, side: Side) {
        self.store.position(id, &mut self.words);
        self.words.pop();
        self.words.push(side.player().word());
    }

    fn open(&mut self, machine: &mut Machine, id: Id) -> Result<()> {
        let first_edge = self.edges.len();
        self.claim.push(&mut self.path, Frame { id, first_edge, next_edge: first_edge })?;
        self.store.set(id, OPEN);
        for side in Side::BOTH {
            self.load(id, side);
            if machine.expand(&self.words)?.is_some() {
                continue;
            }
            for successor in machine.successors() {
                let mut is_further = false;
                for part in successor.parts() {
                    let to = Some(self.intern(Part::of(part))?);
                    self.claim.push(&mut self.edges, Edge { side, to, is_further })?;
                    is_further = true;
                }
                if !is_further {
                    self.claim.push(&mut self.edges, Edge { side, to: None, is_further })?;
                }
            }
        }
        machine.budget().count_positions(1);
        machine.spend(60 + 10 * (self.edges.len() - first_edge) as u64)
    }

    /// The value of the position whose edges start at `first_edge`, once those of its options are known.
    fn folded(&self, forms: &mut Forms, first_edge: usize) -> Result<FormId> {
        let mut options = Options::default();
        for edge in &self.edges[first_edge..] {
            let own = edge.to.map_or(FormId::ZERO, |to| FormId::of_word(self.store.value(to)));
            match options[edge.side].last_mut() {
                Some(sum) if edge.is_further => *sum = forms.add(*sum, own)?,
                _ => options[edge.side].push(own),
            }
        }
        forms.of_options(options)
    }

    /// For the move of `side` from `from` to `to`, which is on the path.
    fn cycle(&mut self, machine: &mut Machine, from: Id, side: Side, to: Id) -> Result<Error> {
        let instance = machine.instance.clone();
        self.load(to, side);
        let target = Part::of(&self.words).state().to_vec();
        let back = instance.describe_state(&self.words);
        self.load(from, side);
        let mut error = Error::rules("play can go round in a cycle, so there is no value").caused_by(Cause::Cycle);
        let moves = machine.options(&self.words, usize::MAX, u64::MAX, None)?.moves;
        if let Some(played) = moves.iter().find(|played| played.leaves().any(|part| part.state() == target)) {
            let rules = &instance.rules;
            let from = instance.describe_state(&self.words);
            error = error.at(&rules.source, rules.functions[rules.moves[played.family].attempt].span);
            error = error.note(format!("`{}` leads from {from} back to {back}", played.label(rules)));
        }
        Ok(error.help("a value allows for a player moving twice in a row, as happens in a sum"))
    }

    fn descend(&mut self, machine: &mut Machine, forms: &mut Forms, root: Id) -> Result<()> {
        self.open(machine, root)?;
        while let Some(frame) = self.path.last_mut() {
            let &mut Frame { id, first_edge, next_edge } = frame;
            frame.next_edge += 1;
            match self.edges.get(next_edge) {
                Some(&Edge { side, to: Some(to), .. }) => match self.store.value(to) {
                    UNSOLVED => self.open(machine, to)?,
                    OPEN => return Err(self.cycle(machine, id, side, to)?),
                    _ => {}
                },
                Some(_) => {}
                None => {
                    let form = self.folded(forms, first_edge)?;
                    self.store.set(id, form.word());
                    self.edges.truncate(first_edge);
                    self.path.pop();
                }
            }
        }
        Ok(())
    }

    fn form(&mut self, machine: &mut Machine, forms: &mut Forms, part: &Part) -> Result<FormId> {
        let root = self.intern(part)?;
        if self.store.value(root) == UNSOLVED {
            let result = self.descend(machine, forms, root);
            self.store.unsolve(self.path.drain(..).map(|frame| frame.id));
            self.edges.clear();
            result?;
        }
        Ok(FormId::of_word(self.store.value(root)))
    }
}

impl Solver {
    fn valuation(&mut self) -> Result<(&mut Valuation, &mut Machine)> {
        let valuation = match &mut self.valuation {
            Some(valuation) => valuation,
            empty => empty.insert(Box::new(Valuation {
                forms: Forms::new(&self.budget)?,
                search: FormSearch::new(&self.machine, &self.budget)?,
                grounded: None,
                is_ungroundable: self.instance.rules.splits || self.settings.methods.is_empty(),
            })),
        };
        Ok((valuation, &mut self.machine))
    }

    /// What the ids of [`Self::form`] are among.
    pub fn forms(&mut self) -> Result<&mut Forms> {
        Ok(&mut self.valuation()?.0.forms)
    }

    fn searched_form(&mut self, part: &Part) -> Result<FormId> {
        let (valuation, machine) = self.valuation()?;
        valuation.search.form(machine, &mut valuation.forms, part)
    }

    /// `None` leaves the part to search.
    fn board_form(&mut self, part: &Part) -> Result<Option<FormId>> {
        let (instance, settings) = (self.instance.clone(), self.settings.clone());
        let valuation = self.valuation()?.0;
        if valuation.is_ungroundable {
            return Ok(None);
        }
        let kept = valuation.grounded.take_if(|valuer| valuer.takes(part));
        if kept.is_none()
            && let Some(form) = settings.budget.within(settings.tuning.before_grounding, || self.searched_form(part))?
        {
            return Ok(Some(form));
        }
        let valuation = self.valuation()?.0;
        let valuer = kept.map_or_else(|| pruned::valuer(&instance, part, &settings), Ok);
        let form = valuer.and_then(|valuer| valuation.grounded.insert(valuer).form(&mut valuation.forms, part));
        match form {
            Ok(form) => Ok(Some(form)),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::OutOfWork) => Ok(None),
            Err(Halt::Declined(why)) => {
                settings.trace.tell(&Event::Declined { method: "ground rules", reason: why.0 });
                valuation.grounded = None;
                valuation.is_ungroundable = true;
                Ok(None)
            }
        }
    }

    /// The value of a part of a game that [has values](crate::rules::Rules::no_value).
    pub fn form(&mut self, part: &Part) -> Result<FormId> {
        if self.instance.rules.impartial {
            match self.value(part, Goal::Grundy) {
                Ok(grundy) => return self.forms()?.of_atom(Atom::nimber(grundy.unsigned_abs())),
                // The search below names the move that closes it.
                Err(error) if error.cause() == Cause::Cycle => {}
                Err(error) => return Err(error),
            }
        } else if part.len() > self.settings.tuning.least_cells
            && let Some(form) = self.board_form(part)?
        {
            return Ok(form);
        }
        self.searched_form(part)
    }

    pub fn forms_of<'p>(&mut self, parts: impl Iterator<Item = &'p Part>) -> Result<Vec<FormId>> {
        parts.map(|part| self.form(part)).collect()
    }

    pub fn form_of_sum<'p>(&mut self, parts: impl Iterator<Item = &'p Part>) -> Result<FormId> {
        let forms = self.forms_of(parts)?;
        self.forms()?.sum(&forms)
    }

    /// Who wins a sum of a game in which the players have different moves. Its parts say whose turn it is.
    pub(super) fn partizan_outcome<'p>(&mut self, parts: impl Iterator<Item = &'p Part>) -> Result<i64> {
        let mut parts = parts.peekable();
        let Some(starter) = parts.peek().map(|part| Side::of(part.turn())) else { return Ok(LOSE) };
        let forms = self.forms_of(parts)?;
        Ok(if self.forms()?.outcome_of_sum(&forms)?.is_won_by_starter(starter) { WIN } else { LOSE })
    }
}
