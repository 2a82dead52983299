//! The sum of some rows of a dense matrix: the inner loop of a typical aggregation.

use std::hint::black_box;

use crate::simd::Quad;

/// Floats in a cache line.
const LINE: usize = 16;

/// The most rows to add up in `f32`. Their rounding errors then stay under 1e-5 of the largest sum.
pub const MAX_ROWS: usize = 128;

/// The rows must have at least four values.
pub struct DenseRows<'a> {
    pub values: &'a [f32],
    pub width: usize,
}

impl DenseRows<'_> {
    /// Writes the sum of the rows `ids`, each times its weight if there are any, over `divisor`.
    ///
    /// ```text
    /// for each strip of columns that fits in registers:
    ///     sums = 0
    ///     for each id: sums += weight * values[id, strip]
    ///     out[strip] = sums / divisor
    /// ```
    #[inline]
    pub fn sum(&self, ids: &[u32], weights: Option<&[f32]>, divisor: f32, out: &mut [f32]) {
        match weights {
            None => self.strips(ids.iter().map(|&id| (id, |quad| quad)), divisor, out),
            Some(weights) => {
                let terms = ids.iter().zip(weights);
                let terms =
                    terms.map(|(&id, &weight)| (id, move |quad| quad * Quad::splat(weight)));
                self.strips(terms, divisor, out)
            }
        }
    }

    #[inline(never)]
    fn strips(
        &self,
        terms: impl Iterator<Item = (u32, impl Weigh)> + Clone,
        divisor: f32,
        out: &mut [f32],
    ) {
        let mut start = 0;
        while start < self.width {
            let terms = terms.clone();
            // A last strip that is too long overlaps the one before.
            start = match self.width - start {
                21.. if self.width >= 32 => self.strip::<32>(start, terms, divisor, out),
                17.. if self.width >= 20 => self.strip::<20>(start, terms, divisor, out),
                9.. if self.width >= 16 => self.strip::<16>(start, terms, divisor, out),
                5.. if self.width >= 8 => self.strip::<8>(start, terms, divisor, out),
                _ => self.strip::<4>(start, terms, divisor, out),
            };
        }
    }

    /// Gives the column after the strip.
    #[inline(always)]
    fn strip<const N: usize>(
        &self,
        start: usize,
        terms: impl Iterator<Item = (u32, impl Weigh)>,
        divisor: f32,
        out: &mut [f32],
    ) -> usize {
        let start = start.min(self.width - N);
        let mut sums = [Quad::splat(0.0); 8];
        for (id, weigh) in terms {
            let values = &self.values[id as usize * self.width + start..][..N];
            for quad in 0..N / 4 {
                sums[quad] = sums[quad] + weigh(Quad::load(&values[4 * quad..]));
            }
        }
        let out = &mut out[start..][..N];
        for quad in 0..N / 4 {
            (sums[quad] / Quad::splat(divisor)).store(&mut out[4 * quad..]);
        }
        start + N
    }

    /// Brings rows into cache, with many misses in flight. Wasm has no prefetch.
    #[inline(never)]
    pub fn request(&self, ids: &[u32]) {
        let mut touched = 0;
        for &id in ids {
            let row = &self.values[id as usize * self.width..][..self.width];
            let last = row[self.width - 1].to_bits();
            touched ^= row.iter().step_by(LINE).fold(last, |all, value| all ^ value.to_bits());
        }
        black_box(touched);
    }
}

trait Weigh: Fn(Quad<f32>) -> Quad<f32> {}
impl<T: Fn(Quad<f32>) -> Quad<f32>> Weigh for T {}
