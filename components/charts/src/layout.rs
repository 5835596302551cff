//! Places a chart's parts on the page.

use demitasse_sdk::roasts::minutes;

use crate::axis::{Axis, time_step};
use crate::canvas::{Align, Canvas, Colour, Pen, Point, Style, WHITE};
use crate::chart::{Chart, Dot, Line, Panel};

const WIDTH: f32 = 960.0;
const MARGIN: f32 = 22.0;
const LEFT: f32 = 62.0;
const RIGHT: f32 = WIDTH - 62.0;
const PANELS_HEIGHT: f32 = 400.0;
const PANEL_GAP: f32 = 40.0;
const ROW: f32 = 22.0;
const SWATCH: f32 = 30.0;

const INK: Colour = 0x24201d;
const GRID: Colour = 0xe2dfda;
const RULE: Colour = 0x9a948c;
const ALERT: Colour = 0xb3261e;
const TITLE: Style = Style { size: 22.0, colour: INK, boldness: 1.1 };
const BODY: Style = Style { size: 14.0, colour: INK, boldness: 0.4 };
const MUTED: Style = Style { size: 13.0, colour: 0x57514a, boldness: 0.4 };
const REVERSED: Style = Style { size: 13.0, colour: WHITE, boldness: 0.9 };

/// The chart as a PNG.
pub fn draw(chart: &Chart) -> Vec<u8> {
    let panels: Vec<_> = chart.panels.iter().filter(|panel| panel.has_lines()).collect();
    let legend = place_legend(chart);
    let top = legend.last().map_or(64.0, |place| place.1) + 44.0;
    let bottom = top + PANELS_HEIGHT + PANEL_GAP * panels.len().saturating_sub(1) as f32;
    let height =
        bottom + 38.0 + chart.notes.len() as f32 * (ROW + 2.0) + if chart.notes.is_empty() { 0.0 } else { 10.0 };

    let mut page = Page { canvas: Canvas::new(WIDTH as u32, height as u32), chart };
    page.heading();
    page.legend(&legend);
    let total_share: f32 = panels.iter().map(|panel| panel.share).sum();
    let mut panel_top = top;
    for panel in panels {
        let panel_bottom = panel_top + (PANELS_HEIGHT * panel.share / total_share).round();
        page.panel(panel, panel_top, panel_bottom, panel_top == top);
        panel_top = panel_bottom + PANEL_GAP;
    }
    page.band_labels(top);
    page.time_labels(bottom);
    page.notes(bottom + 54.0);
    page.canvas.into_png()
}

/// Where each legend entry starts, wrapping into rows.
fn place_legend(chart: &Chart) -> Vec<Point> {
    let ruler = Canvas::new(1, 1);
    let mut next = (MARGIN, 86.0);
    let place = |(label, _): &(String, Pen)| {
        let width = SWATCH + 8.0 + ruler.width(label, BODY);
        let start = if next.0 + width > WIDTH - MARGIN { (MARGIN, next.1 + ROW) } else { next };
        next = (start.0 + width + 20.0, start.1);
        start
    };
    chart.legend.iter().map(place).collect()
}

struct Page<'a> {
    canvas: Canvas,
    chart: &'a Chart,
}

impl Page<'_> {
    fn span_s(&self) -> f32 {
        (self.chart.seconds.end() - self.chart.seconds.start()).max(1.0)
    }

    fn x(&self, time_s: f32) -> f32 {
        LEFT + (RIGHT - LEFT) * ((time_s - self.chart.seconds.start()) / self.span_s()).clamp(0.0, 1.0)
    }

    fn time_ticks(&self) -> Vec<f32> {
        let step_s = time_step(self.span_s());
        let first = (self.chart.seconds.start() / step_s).ceil();
        let ticks = (0..=16u8).map(|index| (first + f32::from(index)) * step_s);
        ticks.filter(|tick_s| self.chart.seconds.contains(tick_s)).collect()
    }

    fn heading(&mut self) {
        let badge = if self.chart.simulated { 112.0 } else { 0.0 };
        for (text, baseline, style) in
            [(&self.chart.title, 36.0, TITLE), (&self.chart.subtitle, 59.0, Style { size: 14.0, ..MUTED })]
        {
            let text = self.canvas.fitted(text, WIDTH - 2.0 * MARGIN - badge, style);
            self.canvas.text(&text, (MARGIN, baseline), Align::Left, style);
        }
        if self.chart.simulated {
            self.canvas.rectangle((WIDTH - MARGIN - 100.0, 16.0), (WIDTH - MARGIN, 41.0), ALERT);
            self.canvas.text("SIMULATED", (WIDTH - MARGIN - 50.0, 33.0), Align::Centre, REVERSED);
        }
    }

    fn legend(&mut self, places: &[Point]) {
        for ((label, pen), &(x, y)) in self.chart.legend.iter().zip(places) {
            self.canvas.line(&[(x + 1.0, y - 5.0), (x + SWATCH, y - 5.0)], *pen);
            self.canvas.text(label, (x + SWATCH + 8.0, y), Align::Left, BODY);
        }
    }

    fn panel(&mut self, panel: &Panel, top: f32, bottom: f32, is_first: bool) {
        for band in &self.chart.bands {
            self.canvas.rectangle(
                (self.x(*band.seconds.start()), top),
                (self.x(*band.seconds.end()), bottom),
                band.tint,
            );
        }
        for x in self.time_ticks().into_iter().map(|tick_s| self.x(tick_s)).collect::<Vec<_>>() {
            self.canvas.rectangle((x, bottom), (x + 1.0, bottom + 5.0), RULE);
        }
        let left = Axis::covering(&panel.left, ((bottom - top) / 34.0) as usize);
        let y = |share: f32| bottom - (bottom - top) * share;
        let tick_y = |index: usize| y(index as f32 / left.divisions as f32);
        for index in 0..=left.divisions {
            self.canvas.rectangle(
                (LEFT, tick_y(index)),
                (RIGHT, tick_y(index) + 1.0),
                if index == 0 { RULE } else { GRID },
            );
        }

        // The right axis shares the grid of the left.
        let right = panel.right.as_ref().filter(|scale| !scale.lines.is_empty()).map(|scale| {
            let mut axis = Axis::covering(scale, left.divisions);
            axis.divisions = axis.divisions.max(left.divisions);
            (scale, axis)
        });
        let sides = right.iter().map(|(scale, axis)| (*scale, axis, RIGHT + 8.0, Align::Left));
        for (scale, axis, x, align) in sides.chain([(&panel.left, &left, LEFT - 8.0, Align::Right)]) {
            for index in 0..=axis.divisions {
                let baseline = y(index as f32 / axis.divisions as f32) + 5.0;
                self.canvas.text(&format!("{:.0}", axis.tick(index) + 0.0), (x, baseline), align, MUTED);
            }
            let unit_x = if x < LEFT { x.max(self.canvas.width(scale.unit, MUTED) + 6.0) } else { x };
            self.canvas.text(scale.unit, (unit_x, top - 13.0), align, MUTED);
            for line in scale.lines.iter().rev() {
                let place = |&(time_s, value): &Point| (self.x(time_s), y(axis.share(value)));
                let outline: Vec<_> = line.spread.iter().map(place).collect();
                self.canvas.shade(&outline, line.pen.colour);
                let pixels = self.pixels(line, |value| y(axis.share(value)));
                self.canvas.line(&pixels, line.pen);
            }
        }
        self.flags(top, bottom, is_first);
        let mut taken = Vec::new();
        for dot in panel.dots.iter().filter(|dot| self.chart.seconds.contains(&dot.at.0)) {
            self.dot(dot, (self.x(dot.at.0), y(left.share(dot.at.1))), (top, bottom), &mut taken);
        }
    }

    /// The line in pixels, with the points in one column averaged so that the cost is bounded by the width.
    fn pixels(&self, line: &Line, y: impl Fn(f32) -> f32) -> Vec<Point> {
        let shown = line.points.iter().filter(|point| self.chart.seconds.contains(&point.0));
        let placed: Vec<Point> = shown.map(|&(time_s, value)| (self.x(time_s), y(value))).collect();
        let mean = |column: &[Point]| {
            let (x, y) = column.iter().fold((0.0, 0.0), |sum, point| (sum.0 + point.0, sum.1 + point.1));
            (x / column.len() as f32, y / column.len() as f32)
        };
        placed.chunk_by(|a, b| a.0.floor() == b.0.floor()).map(mean).collect()
    }

    /// A dot, and its caption at the first height that no other caption has taken.
    fn dot(&mut self, dot: &Dot, (x, y): Point, (top, bottom): (f32, f32), taken: &mut Vec<(Point, f32)>) {
        const LINE: f32 = 15.0;
        self.canvas.disc((x, y), 6.0, WHITE);
        self.canvas.disc((x, y), 4.2, dot.colour);
        if dot.caption.is_empty() {
            return;
        }
        let height = LINE * dot.caption.len() as f32;
        let half = dot.caption.iter().map(|line| self.canvas.width(line, MUTED)).fold(0.0, f32::max) / 2.0 + 3.0;
        let centre = x.clamp(LEFT + half, RIGHT - half);
        let (above, below) = (y - 12.0 - height, y + 10.0);
        let tries = if dot.caption_below { [below, above, below + height] } else { [above, below, above - height] };
        let is_free = |&at: &f32| {
            let clear_of = |&((other_x, other_y), other_half): &(Point, f32)| {
                (other_x - centre).abs() >= half + other_half || (other_y - at).abs() >= height
            };
            at >= top && at + height <= bottom && taken.iter().all(clear_of)
        };
        let Some(at) = tries.into_iter().find(is_free) else { return };
        taken.push(((centre, at), half));
        self.canvas.veil((centre - half, at), (centre + half, at + height + 1.0));
        for (row, (line, style)) in
            (1..3u8).zip(dot.caption.iter().zip([Style { colour: INK, boldness: 0.8, ..MUTED }, MUTED]))
        {
            self.canvas.text(line, (centre, at + LINE * f32::from(row) - 3.0), Align::Centre, style);
        }
    }

    fn flags(&mut self, top: f32, bottom: f32, numbered: bool) {
        let mut free_x = f32::NEG_INFINITY;
        for (number, note) in (1..).zip(&self.chart.notes) {
            let Some(at_s) = note.at_s.filter(|at_s| self.chart.seconds.contains(at_s)) else { continue };
            let x = self.x(at_s);
            self.canvas.line(&[(x, top), (x, bottom)], Pen::thin(ALERT).dashed(&[1.0, 4.0]));
            if numbered {
                free_x = x.max(free_x + 20.0);
                self.number(number, (free_x, bottom - 14.0));
            }
        }
    }

    fn number(&mut self, number: u8, (x, y): Point) {
        self.canvas.disc((x, y), 9.0, ALERT);
        self.canvas.text(&number.to_string(), (x, y + 4.5), Align::Centre, REVERSED);
    }

    fn band_labels(&mut self, top: f32) {
        for band in &self.chart.bands {
            let (left, right) = (self.x(*band.seconds.start()).max(LEFT + 10.0), self.x(*band.seconds.end()));
            let label = self.canvas.fitted(&band.label, right - left - 4.0, MUTED);
            self.canvas.text(&label, (left.midpoint(right), top - 7.0), Align::Centre, MUTED);
        }
    }

    fn time_labels(&mut self, bottom: f32) {
        for tick_s in self.time_ticks() {
            let label = if self.chart.in_minutes { minutes(tick_s.into()) } else { format!("{:.0} s", tick_s + 0.0) };
            self.canvas.text(&label, (self.x(tick_s), bottom + 21.0), Align::Centre, MUTED);
        }
    }

    fn notes(&mut self, first_baseline: f32) {
        for (number, note) in (1..).zip(&self.chart.notes) {
            let baseline = first_baseline + (ROW + 2.0) * f32::from(number - 1);
            self.number(number, (MARGIN + 9.0, baseline - 5.0));
            let text = self.canvas.fitted(&note.text, WIDTH - 2.0 * MARGIN - 26.0, BODY);
            self.canvas.text(&text, (MARGIN + 26.0, baseline), Align::Left, BODY);
        }
    }
}
