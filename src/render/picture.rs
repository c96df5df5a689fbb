//! A sheet as a heat map, or a long run of numbers as a scatter plot.

use super::drawing::{Colour, DRAW, Drawing, INK, LOSS, PALE_LOSS, PALE_WIN, PAPER, WIN, mix, text_width};
use super::sheet::{Axis, Sheet};
use crate::index::ToIndex;
use crate::solve::Goal;
use crate::solve::repeats::observed;

const SIDE: usize = 720;
const TOP: i64 = 64;

struct Palette {
    goal: Goal,
    /// The largest magnitude shown.
    most: i64,
    /// How many cells are lost, drawn and won.
    counts: [usize; 3],
}

impl Palette {
    fn magnitude(goal: Goal, value: i64) -> i64 {
        if goal == Goal::Plies { Goal::plies(value).unwrap_or(0) } else { value.abs() }
    }

    fn new(sheet: &Sheet) -> Self {
        let (goal, mut palette) = (sheet.goal, Self { goal: sheet.goal, most: 1, counts: [0; 3] });
        for &value in sheet.cells.iter().filter(|&&value| value != Sheet::EMPTY) {
            palette.counts[(goal.outcome(value) + 1).to_index()] += 1;
            palette.most = palette.most.max(Self::magnitude(goal, value));
        }
        palette
    }

    fn colour(&self, value: i64) -> Colour {
        // A few dozen shades are all that the eye tells apart, and they keep an SVG small.
        let share = || (Self::magnitude(self.goal, value) as f64 / self.most as f64 * 32.0).round() / 32.0;
        match (self.goal, self.goal.outcome(value)) {
            _ if value == Sheet::EMPTY => PAPER,
            (_, 0) => DRAW,
            (Goal::Outcome | Goal::Grundy, -1) => LOSS,
            (Goal::Outcome, _) => PALE_WIN,
            (_, -1) => mix(PALE_LOSS, mix(LOSS, INK, 0.3), share()),
            _ => mix(PALE_WIN, mix(WIN, INK, 0.4), share()),
        }
    }

    /// Where several cells share a pixel, the rarest outcome shows, so that thin patterns are not lost.
    fn rarity(&self, value: i64) -> usize {
        if value == Sheet::EMPTY { usize::MAX } else { self.counts[(self.goal.outcome(value) + 1).to_index()] }
    }

    fn legend(&self, drawing: &mut Drawing, mut x: i64) {
        let most = self.most;
        let entries: Vec<(Vec<i64>, String)> = match self.goal {
            Goal::Outcome => vec![(vec![-1], "lose".into()), (vec![0], "draw".into()), (vec![1], "win".into())],
            Goal::Grundy => vec![
                (vec![0], "0 (lose)".into()),
                (vec![], String::new()),
                (vec![1, most / 2 + 1, most], format!("1 to {most}")),
            ],
            Goal::Score => vec![
                (vec![-most, -most / 2 - 1, -1], format!("-{most} to -1")),
                (vec![0], "0".into()),
                (vec![1, most / 2 + 1, most], format!("1 to {most}")),
            ],
            Goal::Plies => [-1, 0, 1]
                .map(|outcome| {
                    (
                        [0, most / 2, most].map(|plies| Goal::with_plies(outcome, plies)).into(),
                        [format!("lose in 0 to {most}"), "draw".into(), format!("win in 0 to {most}")]
                            [(outcome + 1).to_index()]
                        .clone(),
                    )
                })
                .into(),
        };
        for ((values, label), _) in entries.into_iter().zip(self.counts).filter(|entry| entry.1 > 0) {
            for value in values {
                drawing.fill([x, 36, 14, 14], self.colour(value));
                x += 14;
            }
            drawing.text(x + 6, 43, 0, &label, INK);
            x += text_width(&label) + 24;
        }
    }
}

/// Round values of an axis that lie at least `gap` cells apart, as offsets.
fn ticks(axis: &Axis, gap: f64) -> impl Iterator<Item = usize> {
    let step = (0..18)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)))
        .find(|&step| step as f64 >= gap)
        .unwrap_or(i64::MAX);
    ((step - axis.low.rem_euclid(step)).to_index() % step.to_index()..axis.len).step_by(step.to_index())
}

/// Frames `area`, with `across` below it and `up` on its left. `scale` is the pixels of a cell on each.
fn frame(drawing: &mut Drawing, [x, y, width, height]: [i64; 4], across: &Axis, up: &Axis, scale: [f64; 2]) {
    [[x - 1, y, 1, height + 1], [x, y + height, width, 1]].into_iter().for_each(|line| drawing.fill(line, INK));
    let widest = text_width(&across.at(across.len - 1).to_string()).max(text_width(&across.low.to_string())) + 20;
    for at in ticks(across, widest.max(width / 12) as f64 / scale[0]) {
        let tick = x + ((at as f64 + 0.5) * scale[0]) as i64;
        drawing.fill([tick, y + height, 1, 5], INK);
        drawing.text(tick, y + height + 14, 1, &across.at(at).to_string(), INK);
    }
    for at in ticks(up, 22.max(height / 12) as f64 / scale[1]).filter(|_| !up.name.is_empty()) {
        let tick = y + height - ((at as f64 + 0.5) * scale[1]) as i64;
        drawing.fill([x - 5, tick, 4, 1], INK);
        drawing.text(x - 8, tick, 2, &up.at(at).to_string(), INK);
    }
    drawing.text(x + width / 2, y + height + 32, 1, &across.name, INK);
    drawing.text(x - 8, y - 12, 2, &up.name, INK);
}

fn margin(up: &Axis) -> i64 {
    24 + [up.name.clone(), up.low.to_string(), up.at(up.len - 1).to_string()]
        .iter()
        .map(|label| text_width(label))
        .max()
        .unwrap_or(0)
}

/// Draws `cells`, a row of `across` for each of `up`, in about `side` pixels. Returns its width and height.
fn heat_map(
    drawing: &mut Drawing,
    [x, y]: [i64; 2],
    cells: &[i64],
    [up, across]: [&Axis; 2],
    side: usize,
    palette: &Palette,
) -> [i64; 2] {
    let fit = |len: usize| if len * 2 <= side { (1, (side / len).min(28)) } else { (len.div_ceil(side / 2), 2) };
    let square = fit(up.len.max(across.len));
    let [(rows, tall), (columns, wide)] = [up.len, across.len].map(|len| {
        if len / square.0 * square.1 >= side / 8 || square.0 == 1 && square.1 > 8 { square } else { fit(len) }
    });
    let width = (across.len.div_ceil(columns) * wide) as i64;
    let height = (up.len.div_ceil(rows) * tall) as i64;
    let gap = i64::from(wide.min(tall) >= 10);
    for (at, band) in cells.chunks(rows * across.len).enumerate() {
        let pixel = |column: usize| {
            band.chunks(across.len)
                .flat_map(|row| &row[column..across.len.min(column + columns)])
                .min_by_key(|&&value| palette.rarity(value))
                .copied()
        };
        let colours: Vec<Colour> = (0..across.len)
            .step_by(columns)
            .map(|column| palette.colour(pixel(column).unwrap_or(Sheet::EMPTY)))
            .collect();
        let mut left = x;
        for run in colours.chunk_by(|a, b| a == b && gap == 0) {
            drawing.fill(
                [left, y + height - ((at + 1) * tall) as i64, (run.len() * wide) as i64 - gap, tall as i64 - gap],
                run[0],
            );
            left += (run.len() * wide) as i64;
        }
    }
    frame(drawing, [x, y, width, height], across, up, [wide as f64 / columns as f64, tall as f64 / rows as f64]);
    [width, height]
}

fn scatter(drawing: &mut Drawing, sheet: &Sheet, palette: &Palette) {
    let level = |value: i64| if sheet.goal == Goal::Plies { Goal::plies(value).unwrap_or(0) } else { value };
    let points = || sheet.cells.iter().enumerate().filter(|point| *point.1 != Sheet::EMPTY);
    let [low, high] = [points().map(|point| level(*point.1)).min(), points().map(|point| level(*point.1)).max()]
        .map(|end| end.unwrap_or(0));
    let across = &sheet.axes[0];
    let up = Axis { name: sheet.goal.name().into(), low, len: high.abs_diff(low).to_index().saturating_add(1) };
    let x = margin(&up);
    let y = TOP + 16;
    let width = 960;
    let height = 480;
    let scale = [width as f64 / across.len as f64, height as f64 / up.len as f64];
    let dot = if across.len > 5000 { 2 } else { 3 };
    let place = |(at, &value): (usize, &i64)| {
        (
            [LOSS, DRAW, WIN][(sheet.goal.outcome(value) + 1).to_index()],
            ((at as f64 + 0.5) * scale[0]) as i64,
            ((level(value).abs_diff(low) as f64 + 0.5) * scale[1]) as i64,
        )
    };
    for (colour, right, rise) in points().map(place).collect::<std::collections::BTreeSet<_>>() {
        let dot = if colour == LOSS && palette.counts[0] * 20 < across.len { 3 } else { dot };
        drawing.fill([x + right - dot / 2, y + height - rise - dot / 2 - 1, dot, dot], colour);
    }
    frame(drawing, [x, y, width, height], across, &up, scale);
    for (at, (colour, label)) in
        (0..).zip([(WIN, "win"), (LOSS, "lose"), (DRAW, "draw")]).take(if palette.counts[1] > 0 { 3 } else { 2 })
    {
        drawing.fill([16 + 70 * at, 39, 8, 8], colour);
        drawing.text(30 + 70 * at, 43, 0, label, INK);
    }
}

impl Sheet {
    /// As a picture in SVG.
    pub fn svg(&self) -> String {
        draw(self).svg()
    }

    /// As a picture in PNG.
    ///
    /// # Errors
    /// If the picture is too large for the format.
    pub fn png(&self) -> Result<Vec<u8>, crate::Error> {
        draw(self).png()
    }
}

fn draw(sheet: &Sheet) -> Drawing {
    let mut drawing = Drawing::default();
    let palette = Palette::new(sheet);
    drawing.text(16, 20, 0, &format!("{}: {}, for the player to move", sheet.title, sheet.goal.name()), INK);
    match &sheet.axes[..] {
        [only] if only.len > 120 && sheet.goal != Goal::Outcome => {
            scatter(&mut drawing, sheet, &palette);
            return drawing;
        }
        [only] if only.len > 60 => {
            let period = observed(&sheet.cells).map_or(10, |repeat| repeat.period).min(only.len);
            let len = period * only.len.isqrt().div_ceil(period);
            let across = Axis { name: format!("{} = {} + {len} * row + column", only.name, only.low), low: 0, len };
            let up = Axis { name: "row".into(), low: 0, len: only.len.div_ceil(len) };
            let cells: Vec<i64> =
                sheet.cells.iter().copied().chain(std::iter::repeat(Sheet::EMPTY)).take(len * up.len).collect();
            heat_map(&mut drawing, [margin(&up), TOP + 16], &cells, [&up, &across], SIDE, &palette);
        }
        [only] => {
            _ = heat_map(
                &mut drawing,
                [24, TOP],
                &sheet.cells,
                [&Axis { name: String::new(), low: 0, len: 1 }, only],
                SIDE + 240,
                &palette,
            )
        }
        [up, across] => _ = heat_map(&mut drawing, [margin(up), TOP + 16], &sheet.cells, [up, across], SIDE, &palette),
        [panels, up, across, ..] => {
            let abreast = panels.len.min(144).isqrt().max(panels.len.min(3));
            let mut size = [0, 0];
            for (at, cells) in sheet.cells.chunks(up.len * across.len).enumerate().take(144) {
                let corner = [
                    margin(up) + (at % abreast) as i64 * (size[0] + margin(up) + 16),
                    TOP + 16 + (at / abreast) as i64 * (size[1] + 72),
                ];
                size = heat_map(&mut drawing, corner, cells, [up, across], (900 / abreast).clamp(120, 360), &palette);
                drawing.text(
                    corner[0] + size[0] / 2,
                    corner[1] - 12,
                    1,
                    &format!("{}={}", panels.name, panels.at(at)),
                    INK,
                );
            }
            if panels.len > 144 {
                drawing.text(
                    16,
                    drawing.height,
                    0,
                    &format!("Only the first 144 values of {} are shown.", panels.name),
                    INK,
                );
            }
        }
        [] => {}
    }
    palette.legend(&mut drawing, 16);
    drawing
}
