//! The power spectra of four frames at once, one in each SIMD lane. For this one size that is both
//! quicker and far smaller than a general FFT library.

use std::f64::consts::TAU;

use wide::f32x4;

pub const SIZE: usize = 512;
const HALF: usize = SIZE / 2;

#[derive(Clone, Copy, Default)]
struct Complex {
    re: f32x4,
    im: f32x4,
}

impl Complex {
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }

    #[inline(always)]
    fn sum_and_difference(self, other: Self) -> (Self, Self) {
        (
            Self { re: self.re + other.re, im: self.im + other.im },
            Self { re: self.re - other.re, im: self.im - other.im },
        )
    }
}

pub struct Spectrum {
    /// The first half of the 512th roots of unity.
    turns: [Complex; HALF],
    work: [Complex; HALF],
    power: [f32x4; HALF],
}

impl Spectrum {
    pub fn new() -> Self {
        let turns = std::array::from_fn(|step| {
            let (sin, cos) = (-TAU * step as f64 / SIZE as f64).sin_cos();
            Complex { re: f32x4::splat(cos as f32), im: f32x4::splat(sin as f32) }
        });
        Self { turns, work: [Complex::default(); HALF], power: [f32x4::ZERO; HALF] }
    }

    /// Unscaled power in the bins below the Nyquist frequency, which no mel filter reaches.
    pub fn power(&mut self, frames: &[f32x4; SIZE]) -> &[f32x4; HALF] {
        // Even and odd samples are transformed together, as real and imaginary parts.
        for pair in 0..HALF {
            self.work[pair] = Complex { re: frames[2 * pair], im: frames[2 * pair + 1] };
        }
        self.transform();
        let at = |bin: usize| self.work[usize::from((bin as u8).reverse_bits())];
        let quarter = f32x4::splat(0.25);
        for bin in 0..HALF {
            let (sum, difference) = at(bin).sum_and_difference(at(HALF - bin));
            let odd = Complex { re: sum.im, im: -difference.re }.times(self.turns[bin]);
            let (re, im) = (sum.re + odd.re, difference.im + odd.im);
            self.power[bin] = (re * re + im * im) * quarter;
        }
        &self.power
    }

    /// Radix 4 in place, leaving the bins in bit-reversed order.
    fn transform(&mut self) {
        for quarter in [64, 16, 4, 1] {
            for offset in 0..quarter {
                let step = offset * HALF / (2 * quarter);
                let (once, twice) = (self.turns[step % HALF], self.turns[2 * step % HALF]);
                let thrice = once.times(twice);
                let mut first = offset;
                while first < HALF {
                    let place = |part: usize| (first + part * quarter) % HALF;
                    let (even_sum, even_gap) = self.work[place(0)].sum_and_difference(self.work[place(2)]);
                    let (odd_sum, odd_gap) = self.work[place(1)].sum_and_difference(self.work[place(3)]);
                    let (zeroth, second) = even_sum.sum_and_difference(odd_sum);
                    let (forth, back) = even_gap.sum_and_difference(Complex { re: odd_gap.im, im: -odd_gap.re });
                    self.work[place(0)] = zeroth;
                    self.work[place(1)] = second.times(twice);
                    self.work[place(2)] = forth.times(once);
                    self.work[place(3)] = back.times(thrice);
                    first += 4 * quarter;
                }
            }
        }
    }
}
