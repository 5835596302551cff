//! Statistics in one pass. Each gives a reason in place of a number when it has too little to go on.

use std::collections::VecDeque;
use std::ops::Range;

/// A value, or why the shot cannot tell.
pub type Known<T = f64> = Result<T, &'static str>;

pub const TOO_FEW: &str = "too few samples";

/// Sums over points in time, from which the statistics follow.
#[derive(Clone, Copy, Default)]
pub struct Stats {
    count: f64,
    t: f64,
    tt: f64,
    y: f64,
    yy: f64,
    ty: f64,
    min: f32,
    max: f32,
    max_at: f32,
}

impl FromIterator<(f32, f32)> for Stats {
    fn from_iter<I: IntoIterator<Item = (f32, f32)>>(points: I) -> Self {
        let mut stats = Self { min: f32::INFINITY, max: f32::NEG_INFINITY, ..Self::default() };
        for (time, value) in points {
            let (t, y) = (f64::from(time), f64::from(value));
            stats.count += 1.0;
            stats.t += t;
            stats.tt += t * t;
            stats.y += y;
            stats.yy += y * y;
            stats.ty += t * y;
            if value < stats.min {
                stats.min = value;
            }
            if value > stats.max {
                (stats.max, stats.max_at) = (value, time);
            }
        }
        stats
    }
}

/// The statistics of a series, which the shot may lack.
#[derive(Clone, Copy)]
pub struct Measured(pub Known<Stats>);

impl Measured {
    pub fn of(points: Known<impl Iterator<Item = (f32, f32)>>, if_empty: &'static str) -> Self {
        Self(points.and_then(|points| Some(points.collect()).filter(|all: &Stats| all.count > 0.0).ok_or(if_empty)))
    }

    fn of_several(&self) -> Known<Stats> {
        self.0.and_then(|stats| if stats.count >= 3.0 { Ok(stats) } else { Err(TOO_FEW) })
    }

    pub fn min(&self) -> Known {
        self.0.map(|stats| stats.min.into())
    }

    pub fn max(&self) -> Known {
        self.0.map(|stats| stats.max.into())
    }

    pub fn max_at(&self) -> Known {
        self.0.map(|stats| stats.max_at.into())
    }

    pub fn mean(&self) -> Known {
        self.0.map(|stats| stats.y / stats.count)
    }

    pub fn rms(&self) -> Known {
        self.0.map(|stats| (stats.yy / stats.count).sqrt())
    }

    pub fn std(&self) -> Known {
        self.of_several().map(|stats| (stats.yy / stats.count - (stats.y / stats.count).powi(2)).max(0.0).sqrt())
    }

    /// By least squares, per second.
    pub fn slope(&self) -> Known {
        let Stats { count, t, tt, y, ty, .. } = self.of_several()?;
        let spread = tt - t * t / count;
        if spread > 1e-4 { Ok((ty - t * y / count) / spread) } else { Err(TOO_FEW) }
    }

    /// The deviation that is left once a straight trend is taken out.
    pub fn std_about_trend(&self) -> Known {
        let Stats { count, t, tt, .. } = self.0?;
        Ok((self.std()?.powi(2) - self.slope()?.powi(2) * (tt / count - (t / count).powi(2))).max(0.0).sqrt())
    }
}

/// For each sample, the highest value of the last `seconds`, itself included.
pub fn recent_max(time: &[f32], values: &[f32], seconds: f32) -> Vec<f32> {
    const HALF_A_MILLISECOND: f32 = 0.0005;
    let mut falling = VecDeque::with_capacity(32);
    let highest = |(&now, &value): (&f32, &f32)| {
        while falling.back().is_some_and(|&(_, earlier)| earlier <= value) {
            falling.pop_back();
        }
        falling.push_back((now, value));
        while now - falling[0].0 > seconds + HALF_A_MILLISECOND {
            falling.pop_front();
        }
        falling[0].1
    };
    time.iter().zip(values).map(highest).collect()
}

/// Running totals, so that the mean of any stretch costs the same.
pub struct Totals(Vec<f64>);

impl Totals {
    pub fn new(values: impl Iterator<Item = f32>) -> Self {
        let mut total = 0.0;
        let running = values.map(|value| {
            total += f64::from(value);
            total
        });
        Self([0.0].into_iter().chain(running).collect())
    }

    pub fn mean(&self, samples: &Range<usize>) -> f32 {
        (self.0[samples.end] - self.0[samples.start]) as f32 / samples.len() as f32
    }
}
