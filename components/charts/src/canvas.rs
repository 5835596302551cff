//! Lines, boxes and text in pixels.

use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, StrokeDash, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

pub type Point = (f32, f32);
/// `0xRRGGBB`.
pub type Colour = u32;
pub const WHITE: Colour = 0xffffff;
/// More than fits across the picture.
const MOST_CHARACTERS: usize = 250;

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    width: f32,
    dashes: &'static [f32],
}

impl Pen {
    pub const fn solid(colour: Colour) -> Self {
        Self { colour, width: 2.4, dashes: &[] }
    }

    pub const fn thin(colour: Colour) -> Self {
        Self { colour, width: 1.4, dashes: &[] }
    }

    pub const fn dashed(self, dashes: &'static [f32]) -> Self {
        Self { dashes, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub colour: Colour,
    /// How far each glyph is smeared sideways, in pixels, since the font has one light weight.
    pub boldness: f32,
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

pub struct Canvas {
    pixmap: Pixmap,
    font: Face<'static>,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        let mut pixmap = Pixmap::new(width, height).expect("the size is a constant");
        pixmap.fill(tiny_skia::Color::WHITE);
        Self { pixmap, font: Face::parse(epaint_default_fonts::UBUNTU_LIGHT, 0).expect("the font is built in") }
    }

    /// Snapped to whole pixels, so that edges are crisp.
    pub fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, colour: Colour) {
        if let Some(rectangle) = Rect::from_ltrb(left.round(), top.round(), right.round(), bottom.round()) {
            let crisp = Paint { anti_alias: false, ..paint(colour) };
            self.pixmap.fill_rect(rectangle, &crisp, Transform::identity(), None);
        }
    }

    /// Fades what is drawn so far, so that text over it can be read.
    pub fn veil(&mut self, (left, top): Point, (right, bottom): Point) {
        if let Some(rectangle) = Rect::from_ltrb(left.round(), top.round(), right.round(), bottom.round()) {
            let mut paint = Paint::default();
            paint.set_color_rgba8(255, 255, 255, 170);
            self.pixmap.fill_rect(rectangle, &paint, Transform::identity(), None);
        }
    }

    pub fn disc(&mut self, (x, y): Point, radius: f32, colour: Colour) {
        if let Some(circle) = PathBuilder::from_circle(x, y, radius) {
            self.pixmap.fill_path(&circle, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    /// Tints the area inside an outline.
    pub fn shade(&mut self, outline: &[Point], colour: Colour) {
        let Some((&(x, y), rest)) = outline.split_first() else { return };
        let mut path = PathBuilder::new();
        path.move_to(x, y);
        rest.iter().for_each(|&(x, y)| path.line_to(x, y));
        let mut tint = paint(colour);
        tint.shader.apply_opacity(0.22);
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, &tint, FillRule::Winding, Transform::identity(), None);
        }
    }

    /// A point that is not finite breaks the line.
    pub fn line(&mut self, points: &[Point], pen: Pen) {
        let mut path = PathBuilder::new();
        for run in points.split(|point| !point.0.is_finite() || !point.1.is_finite()) {
            let Some((&(x, y), rest)) = run.split_first() else { continue };
            path.move_to(x, y);
            rest.iter().for_each(|&(x, y)| path.line_to(x, y));
        }
        let dash = StrokeDash::new(pen.dashes.to_vec(), 0.0);
        let stroke = Stroke {
            width: pen.width,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            dash,
            ..Stroke::default()
        };
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &paint(pen.colour), &stroke, Transform::identity(), None);
        }
    }

    pub fn text(&mut self, text: &str, (x, baseline): Point, align: Align, style: Style) {
        let left = match align {
            Align::Left => x,
            Align::Centre => x - self.width(text, style) / 2.0,
            Align::Right => x - self.width(text, style),
        };
        let scale = self.scale(style);
        let mut outline = Outline { path: PathBuilder::new(), origin: (left.round(), baseline.round()), scale };
        for (glyph, advance) in self.glyphs(text, style) {
            let start = outline.origin.0;
            for smear in [0.0, style.boldness] {
                outline.origin.0 = start + smear;
                self.font.outline_glyph(glyph, &mut outline);
            }
            outline.origin.0 = start + advance;
        }
        if let Some(path) = outline.path.finish() {
            self.pixmap.fill_path(&path, &paint(style.colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn width(&self, text: &str, style: Style) -> f32 {
        self.glyphs(text, style).map(|(_, advance)| advance).sum()
    }

    /// The text, cut short with an ellipsis if it is wider than `room`.
    pub fn fitted(&self, text: &str, room: f32, style: Style) -> String {
        if self.width(text, style) <= room {
            return text.chars().take(MOST_CHARACTERS).collect();
        }
        let mut left = room - self.width("…", style);
        let fits = |(_, advance): &(GlyphId, f32)| {
            left -= advance;
            left >= 0.0
        };
        match self.glyphs(text, style).take_while(fits).count() {
            ..3 => String::new(),
            count => format!("{text:.count$}…"),
        }
    }

    pub fn into_png(self) -> Vec<u8> {
        crate::indexed::encode(self.pixmap.data(), self.pixmap.width(), self.pixmap.height())
    }

    fn scale(&self, style: Style) -> f32 {
        style.size / f32::from(self.font.units_per_em())
    }

    fn glyphs(&self, text: &str, style: Style) -> impl Iterator<Item = (GlyphId, f32)> {
        text.chars().take(MOST_CHARACTERS).map(move |character| {
            let character = if character.is_whitespace() { ' ' } else { character };
            let glyph = self.font.glyph_index(character).or(self.font.glyph_index('?')).unwrap_or_default();
            let advance = f32::from(self.font.glyph_hor_advance(glyph).unwrap_or_default());
            (glyph, advance * self.scale(style) + style.boldness / 2.0)
        })
    }
}

fn paint(colour: Colour) -> Paint<'static> {
    let [_, red, green, blue] = colour.to_be_bytes();
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

/// Collects glyph outlines, whose y points up, as one path in pixels.
struct Outline {
    path: PathBuilder,
    origin: Point,
    scale: f32,
}

impl Outline {
    fn place(&self, x: f32, y: f32) -> Point {
        (self.origin.0 + x * self.scale, self.origin.1 - y * self.scale)
    }
}

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.place(x1, y1), self.place(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (self.place(x1, y1), self.place(x2, y2), self.place(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
