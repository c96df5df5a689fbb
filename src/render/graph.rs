//! A graph of positions as DOT or laid out as a drawing.

use super::drawing::{Colour, DRAW, Drawing, INK, LOSS, PALE_LOSS, PALE_WIN, PAPER, WIN, hex, mix, text_width};
use crate::index::ToIndex;
use crate::query::graph::Graph;
use crate::solve::Outcome;

fn colours(outcome: Outcome) -> (Colour, Colour) {
    match outcome {
        Outcome::Win => (PALE_WIN, WIN),
        Outcome::Lose => (PALE_LOSS, LOSS),
        Outcome::Draw => (mix(PAPER, DRAW, 0.25), DRAW),
    }
}

fn dot_text(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}

/// The lines of a node, with the rows of its state equally long, so that they stay aligned when centred. Its blanks are
/// of the kind that no viewer drops.
fn padded(lines: &[String]) -> Vec<String> {
    let [rows @ .., caption] = lines else { return Vec::new() };
    if rows.len() <= 1 {
        return lines.to_vec();
    }
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    rows.iter().map(|row| format!("{row:width$}").replace(' ', "\u{a0}")).chain([caption.clone()]).collect()
}

impl Graph {
    /// As a picture in SVG. It suits graphs of up to about 60 positions.
    pub fn svg(&self) -> String {
        self.drawing().svg()
    }

    /// In the language of Graphviz.
    pub fn dot(&self) -> String {
        let mut lines = vec![
            "digraph game {".into(),
            "  node [shape=box, style=\"rounded,filled\", fontname=monospace];".into(),
            "  edge [fontname=monospace, fontsize=10];".to_string(),
        ];
        lines.extend(self.cut.iter().map(|cut| format!("  label=\"{}\";", dot_text(cut))));
        for (id, node) in self.nodes.iter().enumerate() {
            let (fill, line) = colours(node.outcome);
            let dashed = if node.cut { ", style=\"rounded,filled,dashed\"" } else { "" };
            lines.push(format!(
                "  p{id} [label=\"{}\", fillcolor=\"{}\", color=\"{}\"{dashed}];",
                dot_text(&padded(&node.lines).join("\n")),
                hex(fill),
                hex(line)
            ));
        }
        for edge in &self.edges {
            let style = [
                format!("color=\"{}\"", hex(DRAW)),
                "style=dashed".into(),
                format!("color=\"{}\", penwidth=2.5", hex(WIN)),
            ];
            lines.push(format!(
                "  p{} -> p{} [label=\"{}\", {}];",
                edge.from,
                edge.to,
                dot_text(&edge.label),
                style[(edge.outcome.word() + 1).to_index()]
            ));
        }
        lines.join("\n") + "\n}\n"
    }

    /// The row of each node: its longest distance from the start, without the edges that close cycles.
    fn rows(&self) -> Vec<usize> {
        fn finish(graph: &Graph, node: usize, seen: &mut [bool], order: &mut Vec<usize>) {
            if !std::mem::replace(&mut seen[node], true) {
                graph
                    .edges
                    .iter()
                    .filter(|edge| edge.from == node)
                    .for_each(|edge| finish(graph, edge.to, seen, order));
                order.push(node);
            }
        }
        let mut order = Vec::new();
        let mut rows = vec![0; self.nodes.len()];
        finish(self, 0, &mut vec![false; self.nodes.len()], &mut order);
        let rank = |node: usize| order.iter().position(|&other| other == node);
        if self.edges.iter().any(|edge| rank(edge.to) >= rank(edge.from)) {
            // With cycles the longest way round says little, so it is the shortest; the edges are in that order.
            self.edges.iter().for_each(|edge| {
                rows[edge.to] = if edge.to != 0 && rows[edge.to] == 0 { rows[edge.from] + 1 } else { rows[edge.to] }
            });
            return rows;
        }
        order
            .iter()
            .rev()
            .flat_map(|&node| self.edges.iter().filter(move |edge| edge.from == node))
            .for_each(|edge| rows[edge.to] = rows[edge.to].max(rows[edge.from] + 1));
        rows
    }

    /// Rows from the start down. A move to the next row is straight, and any other bends round the side.
    fn drawing(&self) -> Drawing {
        let rows = self.rows();
        let mut drawing = Drawing::default();
        let half = self.nodes.iter().flat_map(|node| &node.lines).map(|line| text_width(line)).max().unwrap_or(0)
            as f64
            * 0.52
            + 10.0;
        let mut layers = vec![Vec::new(); rows.iter().max().map_or(0, |last| last + 1)];
        rows.iter().enumerate().for_each(|(node, &row)| layers[row].push(node));
        let widest = layers.iter().map(Vec::len).max().unwrap_or(1) as f64;
        let step = 2.0 * half + 24.0;
        let side = if widest > 1.0 { 110.0 } else { 190.0 };
        let most_lines = self.nodes.iter().map(|node| node.lines.len()).max().unwrap_or(0);
        let rise = 4.0 + 8.0 * most_lines as f64;
        let drop = 36.0 + 2.0 * rise + 8.0 * widest.min(12.0);
        let mut centres = vec![(0.0, 0.0); self.nodes.len()];
        for (row, layer) in layers.iter_mut().enumerate() {
            let pull = |node: usize| {
                let parents: Vec<f64> = self
                    .edges
                    .iter()
                    .filter(|edge| edge.to == node && rows[edge.from] < row)
                    .map(|edge| centres[edge.from].0)
                    .collect();
                (parents.iter().sum::<f64>() / parents.len().max(1) as f64) as i64
            };
            layer.sort_by_cached_key(|&node| pull(node));
            for (at, &node) in layer.iter().enumerate() {
                centres[node] = (
                    side + half + step * (at as f64 + (widest - layer.len() as f64) / 2.0),
                    64.0 + rise + drop * row as f64,
                );
            }
        }
        let heads = [DRAW, INK, WIN].map(|colour| format!(r##"<marker id="to{0}" viewBox="0 0 10 10" refX="9" refY="5" markerUnits="userSpaceOnUse" markerWidth="10" markerHeight="10" orient="auto"><path d="M0 0L10 5L0 10z" fill="#{0}"/></marker>"##, &hex(colour)[1..]));
        drawing.markup(format!("<defs>{}</defs>", heads.concat()));
        let mut labels = Vec::new();
        for outcome in [-1, 0, 1] {
            for edge in self.edges.iter().filter(|edge| edge.outcome.word() == outcome) {
                let (x0, y0) = centres[edge.from];
                let (x1, y1) = centres[edge.to];
                let jump = rows[edge.to] as i64 - rows[edge.from] as i64;
                let (path, middle) = if jump == 1 || jump > 1 && (x1 - x0).abs() > step * 0.9 {
                    (
                        format!("M{x0:.0} {:.0}L{x1:.0} {:.0}", y0 + rise, y1 - rise),
                        (x0 + (x1 - x0) * 0.55, y0 + (y1 - y0) * 0.5),
                    )
                } else if jump == 0 && edge.from != edge.to {
                    let bend = if x1 > x0 { -1.0 } else { 1.0 };
                    (
                        format!(
                            "M{x0:.0} {0:.0}Q{1:.0} {2:.0} {x1:.0} {0:.0}",
                            y0 + rise * bend,
                            (x0 + x1) / 2.0,
                            y0 + (rise + 50.0) * bend
                        ),
                        ((x0 + x1) / 2.0, y0 + (rise + 25.0) * bend),
                    )
                } else {
                    let way = if jump > 0 && jump % 2 == 0 { 1.0 } else { -1.0 };
                    let out = way * (30.0 + 28.0 * (jump.abs() as f64).min(4.0));
                    let a = x0 + way * half;
                    let b = x1 + way * half;
                    (
                        format!(
                            "M{a:.0} {:.0}C{:.0} {:.0} {:.0} {:.0} {b:.0} {:.0}",
                            y0 + 6.0,
                            a + out,
                            y0 + 20.0,
                            b + out,
                            y1 - 20.0,
                            y1 - 6.0
                        ),
                        ((a + b) / 2.0 + out * 0.75, (y0 + y1) / 2.0),
                    )
                };
                let (colour, style) =
                    [(DRAW, r#"stroke-width="1""#), (INK, r#"stroke-dasharray="5 4""#), (WIN, r#"stroke-width="2.5""#)]
                        [(outcome + 1).to_index()];
                drawing.markup(format!(r#"<path d="{path}" fill="none" stroke="{0}" {style} marker-end="url(#to{1})"><title>{2}</title></path>"#, hex(colour), &hex(colour)[1..], super::drawing::escaped(&edge.label)));
                labels.extend((self.edges.len() <= 12 || outcome == 1 && self.edges.len() <= 80).then_some((
                    middle,
                    &edge.label,
                    colour,
                )));
            }
        }
        for ((x, y), label, colour) in labels {
            drawing.fill([x as i64 - text_width(label) / 2 - 3, y as i64 - 8, text_width(label) + 6, 16], PAPER);
            drawing.text(x as i64, y as i64, 1, label, if colour == WIN { WIN } else { INK });
        }
        for (node, &(x, y)) in self.nodes.iter().zip(&centres) {
            let (fill, line) = colours(node.outcome);
            let dashes = if node.cut { r#" stroke-dasharray="4 3""# } else { "" };
            drawing.markup(format!(r#"<rect x="{:.0}" y="{:.0}" width="{:.0}" height="{:.0}" rx="8" fill="{}" stroke="{}" stroke-width="1.5"{dashes}/>"#, x - half, y - rise, 2.0 * half, 2.0 * rise, hex(fill), hex(line)));
            (0..)
                .zip(&padded(&node.lines))
                .for_each(|(at, text)| drawing.text(x as i64, (y - rise) as i64 + 12 + 16 * at, 1, text, INK));
            drawing.reach((x + half + side) as i64, (y + rise) as i64 + 24);
        }
        let dashed =
            if self.edges.iter().any(|edge| edge.outcome == Outcome::Draw) { " Dashed moves draw." } else { "" };
        drawing.text(24, 20, 0, &format!("Values are for the player to move. Bold blue moves win.{dashed}"), INK);
        self.cut.iter().for_each(|cut| drawing.text(32, 38, 0, &format!("Note: {cut}."), INK));
        drawing
    }
}
