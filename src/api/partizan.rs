//! The value of a position as a partizan game.

use super::position::Position;
use super::report::Report;
use super::solve::picture;
use crate::error::{Error, Result};
use crate::partizan::{FormId, Forms, Notation, OutcomeClass, Side, Thermograph};
use crate::query::words;
use crate::render::thermograph;
use crate::solve::Certainty;
use serde::Serialize;
use std::sync::Arc;

/// What a position is worth in any sum. The first player is Left, for whom larger numbers are better. Numbers are
/// exact, and written as `-3/4`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PartizanValue {
    /// The canonical form.
    pub value: Notation,
    /// Who wins.
    pub outcome_class: OutcomeClass,
    /// What each of many copies is worth.
    pub mean: String,
    /// About what the first move gains. That of a number is minus one over its denominator.
    pub temperature: String,
    /// The number that play comes to if Left starts.
    pub left_stop: String,
    /// The same if Right does.
    pub right_stop: String,
    /// About how many ups it is worth, if the value is all-small.
    pub atomic_weight: Option<Notation>,
    /// What all of this rests on.
    pub certainty: Certainty,
    /// The position in words, as it was read.
    #[serde(skip)]
    pub position: String,
    /// The position as lines of text, if it is a board.
    #[serde(skip)]
    pub board: Option<String>,
    #[serde(skip)]
    pub(super) players: [String; 2],
    #[serde(skip)]
    pub(super) is_impartial: bool,
    #[serde(skip)]
    thermograph: Arc<Thermograph>,
}

impl PartizanValue {
    pub(super) fn of(forms: &mut Forms, id: FormId, certainty: Certainty) -> Result<Self> {
        let thermograph = forms.thermograph(id)?;
        Ok(Self {
            value: forms.notation(id)?,
            outcome_class: forms.compare(id, FormId::ZERO)?,
            mean: thermograph.mean.to_string(),
            temperature: thermograph.temperature.to_string(),
            left_stop: forms.stop(id, Side::Left).to_string(),
            right_stop: forms.stop(id, Side::Right).to_string(),
            atomic_weight: forms.atomic_weight(id)?.map(|weight| forms.notation(weight)).transpose()?,
            certainty,
            position: String::new(),
            board: None,
            players: ["Left".into(), "Right".into()],
            is_impartial: false,
            thermograph,
        })
    }

    /// The thermograph as a picture in SVG.
    pub fn svg(&self) -> String {
        thermograph::drawing(&self.thermograph, &self.value.text).svg()
    }

    /// The thermograph as a picture in PNG.
    ///
    /// # Errors
    /// If it cannot be encoded.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        thermograph::drawing(&self.thermograph, &self.value.text).png()
    }
}

impl Position {
    /// Its value as a partizan game, whoever is to move. The game must be in normal play, without cycles, draws, scores
    /// or `again`.
    pub fn value(&self) -> Result<Report<PartizanValue>, Error> {
        self.rules().require_value("a value")?;
        self.ask(|solver, position| {
            let id = solver.form_of_sum(position.parts())?;
            let certainty = solver.oracle.certainty();
            let value = PartizanValue::of(solver.forms()?, id, certainty)?;
            let board = picture(solver, position)?;
            Ok(PartizanValue {
                position: words::state(&solver.instance, position),
                board,
                players: self.rules().players.clone(),
                is_impartial: self.rules().impartial,
                ..value
            })
        })
    }
}
