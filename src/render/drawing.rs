//! A list of shapes, written out as SVG or as PNG.

use crate::error::{Error, Result};
use crate::index::ToIndex;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use std::fmt::Write;

pub type Colour = [u8; 3];

/// From the palette of Okabe and Ito, for the colour-blind; they differ in lightness too.
pub const LOSS: Colour = [0xd5, 0x5e, 0x00];
pub const WIN: Colour = [0x00, 0x72, 0xb2];
pub const PALE_WIN: Colour = [0xd3, 0xe9, 0xf7];
pub const PALE_LOSS: Colour = [0xf9, 0xd4, 0xb4];
pub const DRAW: Colour = [0x99, 0x99, 0x99];
pub const INK: Colour = [0x22, 0x22, 0x22];
pub const PAPER: Colour = [0xff, 0xff, 0xff];

pub const LETTER: i64 = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as i64;

pub fn hex(colour: Colour) -> String {
    format!("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2])
}

pub fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|at| {
        (f64::from(from[at]) + (f64::from(to[at]) - f64::from(from[at])) * share.clamp(0.0, 1.0)).round() as u8
    })
}

/// Text that stays text inside XML.
pub fn escaped(text: &str) -> String {
    let text: String = text
        .chars()
        .map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { '\u{fffd}' } else { c })
        .collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

pub fn text_width(text: &str) -> i64 {
    text.chars().count() as i64 * LETTER
}

enum Shape {
    /// Left, top, width, height.
    Box([i64; 4], Colour),
    /// From its left end, at the middle of its height.
    Text(i64, i64, String, Colour),
    /// From one point to another, two pixels wide.
    Line([i64; 2], [i64; 2], Colour),
    /// Markup that only SVG shows.
    Markup(String),
}

#[derive(Default)]
pub struct Drawing {
    pub width: i64,
    pub height: i64,
    shapes: Vec<Shape>,
}

impl Drawing {
    /// The drawing grows to hold what is put in it.
    pub fn reach(&mut self, right: i64, bottom: i64) {
        self.width = self.width.max(right + 16);
        self.height = self.height.max(bottom + 16);
    }

    pub fn fill(&mut self, area: [i64; 4], colour: Colour) {
        self.reach(area[0] + area[2], area[1] + area[3]);
        self.shapes.push(Shape::Box(area, colour));
    }

    /// `align` is 0 to start at `x`, 1 to be centred on it, and 2 to end there.
    pub fn text(&mut self, x: i64, y: i64, align: i64, text: &str, colour: Colour) {
        let left = x - text_width(text) * align / 2;
        self.reach(left + text_width(text), y + 8);
        self.shapes.push(Shape::Text(left, y, text.into(), colour));
    }

    pub fn line(&mut self, from: [i64; 2], to: [i64; 2], colour: Colour) {
        self.reach(from[0].max(to[0]), from[1].max(to[1]));
        self.shapes.push(Shape::Line(from, to, colour));
    }

    pub fn markup(&mut self, markup: String) {
        self.shapes.push(Shape::Markup(markup));
    }

    pub fn svg(&self) -> String {
        let width = self.width;
        let height = self.height;
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="monospace" font-size="12">"#
        );
        _ = writeln!(svg, "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>");
        for run in self.shapes.chunk_by(|a, b| matches!((a, b), (Shape::Box(_, a), Shape::Box(_, b)) if a == b)) {
            let outline = |shape: &Shape| {
                if let Shape::Box([x, y, w, h], _) = shape { format!("M{x} {y}h{w}v{h}h-{w}z") } else { String::new() }
            };
            _ = match &run[0] {
                Shape::Box(_, colour) => writeln!(
                    svg,
                    r#"<path fill="{}" shape-rendering="crispEdges" d="{}"/>"#,
                    hex(*colour),
                    run.iter().map(outline).collect::<String>()
                ),
                Shape::Text(x, y, text, colour) => writeln!(
                    svg,
                    r#"<text x="{}" y="{}" text-anchor="middle" fill="{}">{}</text>"#,
                    x + text_width(text) / 2,
                    y + 4,
                    hex(*colour),
                    escaped(text)
                ),
                Shape::Line([x1, y1], [x2, y2], colour) => writeln!(
                    svg,
                    r#"<path stroke="{}" stroke-width="2" stroke-linecap="round" d="M{x1} {y1}L{x2} {y2}"/>"#,
                    hex(*colour)
                ),
                Shape::Markup(markup) => writeln!(svg, "{markup}"),
            };
        }
        svg + "</svg>\n"
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut pixels = vec![PAPER; (self.width * self.height).to_index()];
        let mut blend = |x: i64, y: i64, colour: Colour, cover: u8| {
            if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
                let pixel = &mut pixels[(y * self.width + x).to_index()];
                *pixel = if cover == u8::MAX { colour } else { mix(*pixel, colour, f64::from(cover) / 200.0) };
            }
        };
        for shape in &self.shapes {
            match shape {
                &Shape::Box([x, y, w, h], colour) => {
                    (y..y + h).for_each(|y| (x..x + w).for_each(|x| blend(x, y, colour, u8::MAX)))
                }
                Shape::Text(x, y, text, colour) => {
                    let glyph = |c: char| get_raster(c, FontWeight::Regular, RasterHeight::Size16);
                    for (at, glyph) in (0..).zip(text.chars().filter_map(|c| glyph(c).or_else(|| glyph('?')))) {
                        (0..).zip(glyph.rows()).for_each(|(row, covers)| {
                            (0..).zip(covers).for_each(|(column, &cover)| {
                                blend(x + at * LETTER + column, y - 8 + row, *colour, cover)
                            })
                        });
                    }
                }
                &Shape::Line([x1, y1], [x2, y2], colour) => {
                    let steps = (x2 - x1).abs().max((y2 - y1).abs()).max(1);
                    for step in 0..=steps {
                        for [left, up] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                            let x = x1 + (x2 - x1) * step / steps;
                            let y = y1 + (y2 - y1) * step / steps;
                            blend(x - left, y - up, colour, u8::MAX);
                        }
                    }
                }
                Shape::Markup(_) => {}
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
        written.map(|()| bytes).map_err(|error| Error::input(format!("cannot encode the picture: {error}")))
    }
}
