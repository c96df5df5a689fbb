//! What must be shown for a law to hold: that it agrees with one step of the rules at every position, and that play
//! ends. By induction along play, it is then the true value.

use super::check_exactly;
use super::smt::Remainders;
use super::witness::{Candidates, find_lack};
use super::z3::{Answer, Z3};
use crate::error::{Error, Result};
use crate::interval::Interval;
use crate::machine::Player;
use crate::machine::sample::Case;
use crate::rules::ir::{Expr, Op};
use crate::rules::{DRAW, Domain, LOSE, LawKind, WIN};
use crate::symbolic::{Family, Step, Sym, Symbolic, Term, Unsupported, Valued};

/// Why a law is not proved.
pub enum Obstacle {
    /// A position, by variable and with the player to move, at which an obligation fails; and which one.
    At(Case, Player, &'static str),
    /// The same, for a position that a move leads to and that has no known value.
    Uncovered(Case, Player),
    /// There may be such a position.
    LeavesTheLaws,
    Unknown(String),
    /// The same, where the reason names a line of its own.
    InLine(String),
    OutOfTime,
    Error(Error),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Obstacle::Error(error)
    }
}

pub type Shown<T = ()> = Result<T, Obstacle>;

/// How the positions that moves lead to get their values.
#[derive(Clone, Default)]
pub struct Assumptions {
    pub laws: Vec<usize>,
    /// Whether one that no law covers is valued by a step of the rules.
    pub step: bool,
    /// Values found by search, with their states and players to move.
    pub facts: Vec<(LawKind, Vec<Sym>, usize, i64)>,
}

pub struct Encoding {
    pub symbolic: Symbolic,
    /// By variable: its symbols, unless the game does not read it.
    pub symbols: Vec<Option<Sym>>,
    pub state: Vec<Sym>,
    pub free: Vec<Term>,
    /// That the params and the state lie within their types.
    pub typed: Term,
    /// For each player to move.
    pub steps: Vec<Step>,
}

fn one_step(
    symbolic: &mut Symbolic,
    assumptions: &Assumptions,
    kind: LawKind,
    state: &[Sym],
    turn: usize,
) -> Result<Valued, Unsupported> {
    let (step, inner) = (symbolic.rules_at(state, turn)?, Assumptions { step: false, ..assumptions.clone() });
    let mut unknown = Vec::new();
    let mut reached = [Vec::new(), Vec::new(), Vec::new()];
    for family in &step.families {
        let offer = symbolic
            .offer(family, kind, turn, &mut |symbolic, kind, state, turn| value(symbolic, &inner, kind, state, turn))?;
        let terms = &mut symbolic.terms;
        let open = terms.and_not(family.legal, if kind == LawKind::Outcome { offer.known } else { Term::FALSE });
        unknown.push(terms.exists(family.variables(), open));
        for (least, reached) in [LOSE, DRAW, WIN].into_iter().zip(&mut reached) {
            let enough = if least == LOSE { Term::TRUE } else { terms.op_const(Op::Ge, offer.value, least) };
            let good = terms.and(family.legal, enough);
            reached.push(terms.exists(family.variables(), good));
        }
    }
    let [ended, stuck] = [step.endings.value, step.endings.stuck_value].map(|value| symbolic.ending_value(value, kind));
    let terms = &mut symbolic.terms;
    let [moves, holds, wins] = reached.map(|reached| terms.any(reached));
    let unknown = terms.any(unknown);
    let lose = terms.constant(LOSE);
    let unwon = terms.select(holds, Term::FALSE, lose);
    let best = terms.select(wins, Term::TRUE, unwon);
    let played = terms.select(step.endings.over, ended, best);
    let open = terms.and_not(unknown, step.endings.over);
    Ok(Valued { known: terms.not(open), value: terms.select(moves, played, stuck) })
}

fn value(
    symbolic: &mut Symbolic,
    assumptions: &Assumptions,
    kind: LawKind,
    state: &[Sym],
    turn: usize,
) -> Result<Valued, Unsupported> {
    let mut valued = symbolic.valued(&assumptions.laws, kind, state, turn)?;
    let mut others = Vec::new();
    for (_, fact, _, value) in assumptions.facts.iter().filter(|fact| fact.0 == kind && fact.2 == turn) {
        let pairs = state.iter().flat_map(Sym::leaves).zip(fact.iter().flat_map(Sym::leaves));
        let equal: Vec<Term> = pairs.map(|(a, b)| symbolic.terms.op(Op::Eq, a, b)).collect();
        others.push(Valued { known: symbolic.terms.all(equal), value: symbolic.terms.constant(*value) });
    }
    if assumptions.step && valued.known != Term::TRUE {
        others.push(one_step(symbolic, assumptions, kind, state, turn)?);
    }
    for other in others {
        valued = Valued {
            value: symbolic.terms.select(valued.known, valued.value, other.value),
            known: symbolic.terms.or(valued.known, other.known),
        };
    }
    Ok(valued)
}

/// A law at a position with one player to move.
struct Claimed {
    kind: LawKind,
    turn: usize,
    /// Where it speaks.
    scope: Term,
    value: Term,
    offers: Vec<(Family, Valued)>,
}

impl Encoding {
    /// The params in `fixed` are constants, and the others free.
    pub fn new(mut symbolic: Symbolic, fixed: &Case) -> Shown<Self> {
        let rules = symbolic.rules.clone();
        let read = rules.params_behind(rules.game_globals());
        let mut symbols = Vec::new();
        let mut free = Vec::new();
        let mut typed = Vec::new();
        let mut encode = || {
            for (index, variable) in rules.variables.iter().enumerate() {
                symbols.push(match &fixed[index] {
                    Some(value) => Some(symbolic.of_value(value)),
                    None if variable.global.is_none() || read.contains(&index) => {
                        Some(symbol(&mut symbolic, &variable.domain, variable, &mut free, &mut typed)?)
                    }
                    None => None,
                });
                variable.global.into_iter().for_each(|global| symbolic.globals[global] = symbols[index].clone());
            }
            let mut faults = symbolic.faults_since(0, Term::TRUE);
            for &require in &rules.param_requires {
                if rules.params_behind(rules.globals_read_by([require])).iter().all(|&param| symbols[param].is_some()) {
                    // Leaving out one that cannot be encoded only asks more of the law.
                    typed.extend(
                        symbolic.run(require, Vec::new(), Term::TRUE).ok().map(|holds| symbolic.terms.truth(holds)),
                    );
                }
            }
            symbolic.faults.clear();
            rules
                .game_globals()
                .into_iter()
                .try_for_each(|global| symbolic.global(global, rules.variables[0].span).map(drop))?;
            faults.extend(symbolic.faults_since(0, Term::TRUE));
            let state: Vec<Sym> = rules.state.iter().filter_map(|&variable| symbols[variable].clone()).collect();
            let mut steps = (0..if rules.impartial { 1 } else { 2 })
                .map(|turn| symbolic.rules_at(&state, turn))
                .collect::<Result<Vec<_>, _>>()?;
            steps[0].faults.extend(faults);
            Ok((state, steps))
        };
        let (state, steps) = encode().map_err(|why: Unsupported| unsupported(&rules, &why))?;
        let typed = symbolic.terms.all(typed);
        Ok(Self { symbolic, symbols, state, free, typed, steps })
    }

    /// The value of each free variable at `case`.
    pub fn free_values(&self, case: &Case) -> Vec<(Term, i128)> {
        let mut given = Vec::new();
        for (symbol, value) in self.symbols.iter().zip(case) {
            if let (Some(symbol), Some(value)) = (symbol, value) {
                given.extend(symbol.leaves().into_iter().zip(value.leaves().into_iter().map(i128::from)));
            }
        }
        given.retain(|(term, _)| self.free.contains(term));
        given
    }

    /// The params, with `state` in place of the state, at a model of the free variables and `more`.
    fn case(&self, state: &[Sym], more: &[Term], model: &[i128]) -> Shown<Case> {
        let rules = &self.symbolic.rules;
        let inputs = [&self.free[..], more].concat();
        let too_large = || Obstacle::Unknown("it fails only beyond 64 bits, if at all".into());
        let point: Vec<i64> =
            model.iter().map(|&value| i64::try_from(value).map_err(|_| too_large())).collect::<Shown<_>>()?;
        let mut symbols = self.symbols.clone();
        rules.state.iter().zip(state).for_each(|(&variable, symbol)| symbols[variable] = Some(symbol.clone()));
        let mut word = |term: Term| {
            Some(crate::symbolic::Tape::new(&self.symbolic.terms, &inputs, &[term]).at(&point[..inputs.len()])[0])
        };
        Ok(symbols
            .iter()
            .zip(&rules.variables)
            .map(|(symbol, variable)| symbol.as_ref()?.value(&variable.ty, &mut word))
            .collect())
    }

    pub fn judge(&self, answer: Answer, turn: usize, what: &'static str) -> Shown {
        match answer {
            Answer::Unsat => Ok(()),
            Answer::Sat(model) => {
                Err(Obstacle::At(self.case(&self.state, &[], &model)?, Player::of_word(turn as i64), what))
            }
            Answer::OutOfTime => Err(Obstacle::OutOfTime),
            Answer::Unknown(why) => Err(Obstacle::Unknown(why)),
        }
    }

    /// Shows that `conditions` never all hold.
    fn never(&mut self, z3: &mut Z3, conditions: &[Term], turn: usize, what: &'static str) -> Shown {
        let all = self.symbolic.terms.all([conditions, &[self.typed]].concat());
        self.judge(check_exactly(z3, &self.symbolic.terms, all, &self.free)?, turn, what)
    }

    /// Where play goes on.
    pub fn playing(&mut self, turn: usize) -> Term {
        self.symbolic.terms.and_not(self.steps[turn].exists, self.steps[turn].endings.over)
    }

    pub fn rules_are_defined(&mut self, z3: &mut Z3) -> Shown {
        for (turn, (fault, span)) in self
            .steps
            .clone()
            .into_iter()
            .enumerate()
            .flat_map(|(turn, step)| step.faults.into_iter().map(move |fault| (turn, fault)))
        {
            let line = self.symbolic.rules.source.line(span);
            self.never(z3, &[fault], turn, "").map_err(|obstacle| match obstacle {
                Obstacle::At(..) => Obstacle::InLine(format!("line {line} can stop with an error")),
                other => other,
            })?;
        }
        Ok(())
    }

    /// Shows that no move leaves 64 bits, which a proof over bit-vectors needs.
    pub fn stays_within_words(&mut self, z3: &mut Z3) -> Shown {
        for (turn, family) in self.families() {
            let terms = &mut self.symbolic.terms;
            let [before, after] = [self.free.clone(), family.next()]
                .map(|words| words.into_iter().map(|word| terms.inside(word, Interval::WORD)).collect::<Vec<_>>());
            let before = terms.all(before);
            let after = terms.all(after);
            let leaves = [terms.and_not(before, after), family.legal, self.playing(turn)];
            self.never(z3, &leaves, turn, "").map_err(|obstacle| match obstacle {
                Obstacle::OutOfTime | Obstacle::Error(_) => obstacle,
                _ => Obstacle::Unknown("it needs bit operations, and a move can leave 64 bits".into()),
            })?;
        }
        Ok(())
    }

    fn families(&self) -> Vec<(usize, Family)> {
        self.steps
            .iter()
            .enumerate()
            .flat_map(|(turn, step)| step.families.iter().map(move |family| (turn, family.clone())))
            .collect()
    }

    fn claimed(&mut self, z3: &mut Z3, law: usize, assumptions: &Assumptions) -> Shown<Vec<Claimed>> {
        let rules = self.symbolic.rules.clone();
        let mut all = Vec::new();
        for turn in 0..self.steps.len() {
            let kind = rules.laws[law].kind;
            let start = self.symbolic.faults.len();
            let playing = self.playing(turn);
            let claim = self.symbolic.claim(law, &self.state, turn).map_err(|why| unsupported(&rules, &why))?;
            let faults = self.symbolic.faults_since(start, playing);
            let fault = self.symbolic.terms.any(faults.iter().map(|fault| fault.0));
            self.never(z3, &[fault], turn, "the law stops with an error")?;
            let offer = |family: &Family| {
                Ok((
                    family.clone(),
                    self.symbolic.offer(family, kind, turn, &mut |symbolic, kind, state, turn| {
                        value(symbolic, assumptions, kind, state, turn)
                    })?,
                ))
            };
            let offers = self.steps[turn]
                .families
                .iter()
                .filter(|_| claim.known != Term::FALSE)
                .map(offer)
                .collect::<Result<_, _>>()
                .map_err(|why| unsupported(&rules, &why))?;
            all.push(Claimed {
                kind,
                turn,
                scope: self.symbolic.terms.all([self.typed, playing, claim.known]),
                value: claim.value,
                offers,
            });
        }
        all.retain(|claimed| claimed.scope != Term::FALSE);
        Ok(all)
    }

    /// Shows that wherever `needed` holds, some move is `good`.
    fn some_move(
        &mut self,
        z3: &mut Z3,
        claimed: &Claimed,
        needed: Term,
        more: &[Term],
        good: &mut dyn FnMut(&mut Self, &Family, Term) -> Shown<Term>,
    ) -> Shown {
        let mut options = Vec::new();
        for (family, offer) in &claimed.offers {
            let good = good(self, family, offer.value)?;
            options.push(Candidates { open: family.open.clone(), good: self.symbolic.terms.and(family.legal, good) });
        }
        let needed = self.symbolic.terms.and(claimed.scope, needed);
        let free = [&self.free[..], more].concat();
        let answer = find_lack(z3, &mut self.symbolic.terms, &free, needed, &options)?;
        self.judge(answer, claimed.turn, "no move gives the value that the law claims")
    }

    /// Shows that no move is `bad`, family by family.
    fn no_move(
        &mut self,
        z3: &mut Z3,
        claimed: &Claimed,
        bad: &mut dyn FnMut(&mut Self, &Family, Term) -> Shown<Term>,
    ) -> Shown {
        for moves in claimed.offers.chunk_by(|a, b| a.0.index == b.0.index) {
            let mut cases = Vec::new();
            for (family, offer) in moves {
                let bad = bad(self, family, offer.value)?;
                cases.push(self.symbolic.terms.and(family.legal, bad));
            }
            let any = self.symbolic.terms.any(cases);
            self.never(z3, &[claimed.scope, any], claimed.turn, "a move contradicts the value that the law claims")?;
        }
        Ok(())
    }

    fn is_closed(&mut self, z3: &mut Z3, claimed: &Claimed) -> Shown {
        for (family, offer) in &claimed.offers {
            let terms = &mut self.symbolic.terms;
            let unknown = terms.and_not(family.legal, offer.known);
            let unknown = terms.and(claimed.scope, unknown);
            let choices = family.variables();
            match check_exactly(z3, terms, unknown, &[&self.free[..], &choices].concat())? {
                Answer::Sat(model) if !family.split => {
                    let turn = family.next_turn(claimed.turn, self.steps.len() == 1);
                    return Err(Obstacle::Uncovered(
                        self.case(&family.parts[0], &choices, &model)?,
                        Player::of_word(turn as i64),
                    ));
                }
                answer => self.judge(answer, claimed.turn, "a split leaves a part that no Grundy law covers")?,
            }
        }
        Ok(())
    }

    /// Shows that the law agrees with one step of the rules.
    pub fn agrees(&mut self, z3: &mut Z3, law: usize, assumptions: &Assumptions) -> Shown {
        let all = self.claimed(z3, law, assumptions)?;
        all.iter().try_for_each(|claimed| self.is_closed(z3, claimed))?;
        for claimed in &all {
            let value = claimed.value;
            let stuck_value = self.symbolic.ending_value(self.steps[claimed.turn].endings.stuck_value, claimed.kind);
            if claimed.kind == LawKind::Grundy {
                let terms = &mut self.symbolic.terms;
                let lower = terms.variable(Interval::new(0, terms.range(value).high.max(0)));
                let negative = terms.op_const(Op::Lt, value, 0);
                let is_lower = terms.op(Op::Lt, lower, value);
                self.never(z3, &[claimed.scope, negative], claimed.turn, "the law gives a negative value")?;
                self.no_move(z3, claimed, &mut |this, _, offer| Ok(this.symbolic.terms.op(Op::Eq, offer, value)))?;
                self.some_move(z3, claimed, is_lower, &[lower], &mut |this, _, offer| {
                    Ok(this.symbolic.terms.op(Op::Eq, offer, lower))
                })?;
                continue;
            }
            self.no_move(z3, claimed, &mut |this, _, offer| Ok(this.symbolic.terms.op(Op::Gt, offer, value)))?;
            // A move that attains the value is needed unless the player is stuck, and that has the same value. For a
            // loss, any move will do.
            let terms = &mut self.symbolic.terms;
            let legal = terms.any(claimed.offers.iter().map(|offer| offer.0.legal));
            let choices: Vec<Term> =
                terms.variables_in(&[legal]).into_iter().filter(|variable| !self.free.contains(variable)).collect();
            let differs = terms.op(Op::Ne, value, stuck_value);
            let is_loss =
                if claimed.kind == LawKind::Outcome { terms.op_const(Op::Eq, value, LOSE) } else { Term::FALSE };
            let same = terms.not(differs);
            let must_attain = terms.and_not(legal, is_loss);
            let must_attain = terms.and(must_attain, same);
            let mut attains =
                |this: &mut Self, _: &Family, offer: Term| Ok(this.symbolic.terms.op(Op::Ge, offer, value));
            self.some_move(z3, claimed, differs, &[], &mut attains)?;
            // The witness that a move exists gets variables of its own, apart from those of the options.
            let copies: Vec<(Term, Term)> = choices
                .iter()
                .map(|&choice| (choice, self.symbolic.terms.variable(self.symbolic.terms.range(choice))))
                .collect();
            let must_attain = self.symbolic.terms.substitute(must_attain, &copies);
            self.some_move(
                z3,
                claimed,
                must_attain,
                &copies.iter().map(|copy| copy.1).collect::<Vec<_>>(),
                &mut attains,
            )?;
        }
        Ok(())
    }

    /// Whether some linear rank is never negative and falls with every move. It is found from counterexamples.
    pub fn always_ends(&mut self, z3: &mut Z3) -> Shown<bool> {
        let own: Vec<Term> = self.state.iter().flat_map(Sym::leaves).collect();
        let params: Vec<Term> = self.free.iter().copied().filter(|variable| !own.contains(variable)).collect();
        let mut moves = Vec::new();
        for (turn, family) in self.families() {
            let playing = self.playing(turn);
            let next_turn = family.next_turn(turn, self.steps.len() == 1);
            let words = |state: Vec<Term>, turn: usize| {
                [state, params.clone(), vec![[Term::FALSE, Term::TRUE][turn], Term::TRUE]].concat()
            };
            let made = self.symbolic.terms.all([self.typed, playing, family.legal]);
            moves.extend(family.parts.iter().map(|part| {
                (made, words(own.clone(), turn), words(part.iter().flat_map(Sym::leaves).collect(), next_turn))
            }));
        }
        let count = own.len() + params.len() + 2;
        let mut learner = crate::symbolic::Terms::default();
        let mut lessons = Vec::new();
        let unknowns: Vec<Term> = (0..count)
            .map(|at| learner.variable(if at + 1 < count { Interval::new(-64, 64) } else { Interval::ALL }))
            .collect();
        let mut weights: Vec<i128> = (0..count).map(|at| (at < own.len()).into()).collect();
        let time = z3.question_time() / 4;
        for _ in 0..60 {
            let terms = &mut self.symbolic.terms;
            let mut failures = Vec::new();
            let mut shown = Vec::new();
            for (made, before, after) in &moves {
                let [before_rank, after_rank] =
                    [before, after].map(|words| terms.sum(0, words.iter().copied().zip(weights.iter().copied())));
                let fine = [terms.op(Op::Gt, before_rank, after_rank), terms.non_negative(before_rank)];
                let fine = terms.all(fine);
                failures.push(terms.and_not(*made, fine));
                shown.extend([&[*made], &before[..], after].concat());
            }
            let failure = terms.any(failures);
            let model = match z3.check(terms, &[failure], &shown, Remainders::Exact, time)? {
                Answer::Unsat => return Ok(true),
                Answer::Sat(model) => model,
                Answer::OutOfTime => return Err(Obstacle::OutOfTime),
                Answer::Unknown(why) => return Err(Obstacle::Unknown(why)),
            };
            for example in model.chunks(1 + 2 * count).filter(|example| example[0] == 1) {
                let [before, after] = [1, 1 + count]
                    .map(|start| learner.sum(0, unknowns.iter().copied().zip(example[start..].iter().copied())));
                lessons.extend([learner.op(Op::Gt, before, after), learner.non_negative(before)]);
            }
            // Small weights first: they are the likeliest to hold everywhere.
            let mut next = None;
            for reach in [1, 4, 64] {
                let small: Vec<Term> = unknowns[..count - 1]
                    .iter()
                    .map(|&weight| learner.inside(weight, Interval::new(-reach, reach)))
                    .collect();
                let roomy = learner.op_const(Op::Ge, unknowns[count - 1], 1i64 << 20);
                let demands = [&lessons[..], &small, &[roomy]].concat();
                match z3.check(&learner, &demands, &unknowns, Remainders::Exact, time)? {
                    Answer::Sat(found) => {
                        next = Some(found);
                        break;
                    }
                    Answer::OutOfTime => return Err(Obstacle::OutOfTime),
                    Answer::Unsat | Answer::Unknown(_) => {}
                }
            }
            let Some(next) = next else { break };
            weights = next;
        }
        Ok(false)
    }

    /// For a game with cycles: shows that the winner can always lower the weighted sum of the state, and the loser must.
    pub fn makes_progress(&mut self, z3: &mut Z3, law: usize, assumptions: &Assumptions, weights: &[i64]) -> Shown {
        let rank = |this: &mut Self, words: Vec<Term>| {
            this.symbolic.terms.sum(0, words.into_iter().zip(weights.iter().map(|&weight| weight.into())))
        };
        let own = rank(self, self.state.iter().flat_map(Sym::leaves).collect());
        for claimed in &self.claimed(z3, law, assumptions)? {
            let falls = |this: &mut Self, family: &Family| {
                let turn = family.next_turn(claimed.turn, this.steps.len() == 1);
                let next = rank(this, family.next());
                let position = this.symbolic.position(&family.parts[0], turn);
                let over =
                    this.symbolic.endings(&position).map_err(|why| unsupported(&this.symbolic.rules, &why))?.over;
                let lower = this.symbolic.terms.op(Op::Lt, next, own);
                Ok::<_, Obstacle>(this.symbolic.terms.or(over, lower))
            };
            let terms = &mut self.symbolic.terms;
            let [won, lost] = [WIN, LOSE].map(|outcome| terms.op_const(Op::Eq, claimed.value, outcome));
            let unbounded = [claimed.scope, terms.or(won, lost), terms.op_const(Op::Lt, own, -(1i64 << 40))];
            let stuck_wins = terms.op_const(Op::Eq, self.steps[claimed.turn].endings.stuck_value, WIN);
            let legal: Vec<Term> =
                claimed.offers.iter().map(|(family, _)| terms.exists(family.variables(), family.legal)).collect();
            let legal = terms.any(legal);
            let wins_at_once = terms.and_not(stuck_wins, legal);
            let must_move = terms.and_not(won, wins_at_once);
            self.never(z3, &unbounded, claimed.turn, "")?;
            self.no_move(z3, claimed, &mut |this, family, _| {
                falls(this, family).map(|falls| this.symbolic.terms.and_not(lost, falls))
            })?;
            self.some_move(z3, claimed, must_move, &[], &mut |this, family, offer| {
                let good = [falls(this, family)?, this.symbolic.terms.op_const(Op::Eq, offer, WIN)];
                Ok(this.symbolic.terms.all(good))
            })?;
        }
        Ok(())
    }

    pub fn state_words(&self) -> usize {
        self.state.iter().flat_map(Sym::leaves).count()
    }
}

pub fn unsupported(rules: &crate::rules::Rules, why: &Unsupported) -> Obstacle {
    Obstacle::InLine(format!("line {} has {}, which cannot be encoded", rules.source.line(why.span), why.what))
}

/// New symbols for a value of a type. What their ranges do not say of the type goes to `typed`.
fn symbol(
    symbolic: &mut Symbolic,
    domain: &Domain<Expr, Expr>,
    variable: &crate::rules::Variable,
    free: &mut Vec<Term>,
    typed: &mut Vec<Term>,
) -> Result<Sym, Unsupported> {
    let mut words =
        |bound: Option<&Expr>| bound.map(|bound| symbolic.constant_expr(bound).map(|value| value.leaves())).transpose();
    let mut bounds = [None, None];
    let mut letters = None;
    match domain {
        Domain::Int { low, high } => {
            bounds = [words(low.as_ref())?, words(high.as_ref())?]
                .map(|bound| bound.and_then(|words| words.first().copied()))
        }
        Domain::Bool => bounds = [Some(Term::FALSE), Some(Term::TRUE)],
        Domain::Text { alphabet, .. } => letters = words(alphabet.as_ref())?,
        Domain::Tuple(fields) => {
            return fields
                .iter()
                .map(|field| symbol(symbolic, field, variable, free, typed))
                .collect::<Result<_, _>>()
                .map(Sym::list);
        }
        Domain::List { .. } => {}
    }
    if matches!(domain, Domain::Int { .. } | Domain::Bool) {
        let [low, high] = bounds.map(|bound| bound.map_or(Interval::ALL, |bound| symbolic.terms.range(bound)));
        let word = symbolic.terms.variable(Interval { low: low.low, high: high.high.max(low.low) });
        typed.extend(
            [Op::Ge, Op::Le]
                .into_iter()
                .zip(bounds)
                .filter_map(|(op, bound)| Some(symbolic.terms.op(op, word, bound?))),
        );
        free.push(word);
        return Ok(Sym::Word(word));
    }
    let len = words(domain.len())?
        .and_then(|words| symbolic.terms.as_const(*words.first()?))
        .filter(|len| (0..=64).contains(len));
    let len = len.ok_or_else(|| Unsupported {
        span: variable.span,
        what: format!("`{}`, whose length is not a small constant", variable.name),
    })?;
    let mut items = Vec::<Sym>::new();
    let code = Domain::Int { low: Some(0.into()), high: Some((char::MAX as i64).into()) };
    for _ in 0..len {
        let item = symbol(
            symbolic,
            if let Domain::List { element, .. } = domain { element } else { &code },
            variable,
            free,
            typed,
        )?;
        let allowed: Option<Vec<Term>> = letters
            .as_ref()
            .map(|letters| letters.iter().map(|&letter| symbolic.terms.op(Op::Eq, item.leaves()[0], letter)).collect());
        typed.extend(allowed.map(|allowed| symbolic.terms.any(allowed)));
        if let (&Domain::List { bag: true, distinct, .. }, Some(before)) = (domain, items.last()) {
            let (descends, _) = symbolic.order(&item, before, variable.span)?;
            let (ascends, _) = symbolic.order(before, &item, variable.span)?;
            typed.push(if distinct { ascends } else { symbolic.terms.not(descends) });
        }
        items.push(item);
    }
    Ok(Sym::list(items))
}
