//! A 16-bit copy of the points that rules most of them out at a quarter of the cost.
//!
//! One instruction multiplies and adds eight pairs of `i16`, where `f32` differences take three for
//! four. Integer sums are exact, and rounding moves a point by at most `sqrt(dims) / 2`, so
//!
//! ```text
//! |q - x| <= r   implies   q'.x' - |x'|^2 / 2  >=  (|q'|^2 - (r + sqrt(dims))^2) / 2
//! ```
//!
//! for the rounded `q'` and `x'`. The sketch only filters: whatever passes is measured in `f32`.

use super::copies::earlier_copies;
use super::leaves::{LEAF, Leaves, QUADS};
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;
use crate::simd::Quad;

/// The length that nine in ten points stay under. A point four times as long still fits `i16`, and
/// its scores `i32`. One longer than that always passes, so outliers cost the others no precision.
const USUAL_LENGTH: f64 = 8000.0;

/// Points from which the centre and the usual length are taken.
const SAMPLE: usize = 101;

/// One pair of axes of one leaf, or its scores.
type Strip = [Quad<i32>; QUADS];

/// The strips of a leaf that come before its axes.
const HEADER: usize = 2;

pub struct Sketch {
    center: Vec<f64>,
    scale: f64,
    /// For each leaf: `-|x'|^2 / 2`, how many identical points have a lower id, then each pair of axes.
    strips: Vec<Strip>,
}

/// A query, rounded as the points are.
#[derive(Default)]
pub struct Probe {
    pairs: Vec<i32>,
    /// `None` for a point too long to round. Its `pairs` are then zeros.
    squared_length: Option<f64>,
    /// Points that score higher than this may be within the bound.
    threshold: i32,
}

/// One leaf, ready to be scored.
pub struct Tile<'a> {
    starts: Strip,
    pairs: &'a [Strip],
}

impl Sketch {
    pub async fn new(points: &Leaves, name: &str, pacer: &Pacer) -> Result<Self> {
        let sample = || (0..SAMPLE).map(|draw| points.len / SAMPLE * draw);
        let mut sketch = Self { center: Vec::new(), scale: 1.0, strips: Vec::new() };
        for axis in 0..points.dims {
            let values = sample().filter_map(|at| points.point(at).nth(axis));
            sketch.center.push(quantile(values, 0.5).into());
            pacer.spend(20 * SAMPLE).await;
        }
        let length = |at| {
            sketch.offsets(points.point(at)).map(|offset| offset * offset).sum::<f64>().sqrt()
                as f32
        };
        sketch.scale =
            USUAL_LENGTH / f64::from(quantile(sample().map(length), 0.9).max(f32::MIN_POSITIVE));

        let (width, mut probe) = (sketch.width(), Probe::default());
        let mut strips =
            memory::filled(points.count() * width, [Quad::splat(0); QUADS], name, pacer).await?;
        for (at, copies) in earlier_copies(points, name, pacer).await?.into_iter().enumerate() {
            sketch.round(points.point(at), &mut probe);
            let start = probe.squared_length.map_or(i32::MAX, |squared| -(squared / 2.0) as i32);
            let header = [start, copies as i32];
            for (strip, &value) in
                strips[at / LEAF * width..].iter_mut().zip(header.iter().chain(&probe.pairs))
            {
                Quad::flatten_mut(strip)[at % LEAF] = value;
            }
            pacer.spend(6 * points.dims).await;
        }
        Ok(Self { strips, ..sketch })
    }

    fn width(&self) -> usize {
        HEADER + self.center.len().div_ceil(2)
    }

    fn offsets(&self, point: impl Iterator<Item = f32>) -> impl Iterator<Item = f64> {
        point.zip(&self.center).map(|(value, center)| (f64::from(value) - center) * self.scale)
    }

    pub fn round(&self, point: impl Iterator<Item = f32>, probe: &mut Probe) {
        probe.pairs.clear();
        probe.pairs.resize(self.width() - HEADER, 0);
        let mut squared_length = 0.0;
        for (axis, offset) in self.offsets(point).enumerate() {
            let rounded = offset.round_ties_even();
            probe.pairs[axis / 2] |= i32::from(rounded as i16 as u16) << (16 * (axis % 2));
            squared_length += rounded * rounded;
        }
        probe.squared_length =
            Some(squared_length).filter(|&squared| squared <= f64::from(i16::MAX).powi(2));
        if probe.squared_length.is_none() {
            probe.pairs.fill(0);
        }
    }

    /// From now on `probe` lets through every point within the squared distance `bound`.
    pub fn aim(&self, probe: &mut Probe, bound: f32) {
        let dims = self.center.len() as f64;
        // The bound is on a sum in f32, which may have come out below the true distance: by rounding,
        // or because squares underflowed.
        let squared = f64::from(bound) + dims * f64::from(f32::MIN_POSITIVE);
        let radius = squared.sqrt() * (1.0 + (dims + 2.0) * f64::from(f32::EPSILON));
        let reach = radius * self.scale + dims.sqrt();
        probe.threshold = match probe.squared_length {
            Some(squared_length) => ((squared_length - reach * reach) / 2.0 - 2.0) as i32,
            None => i32::MIN,
        };
    }

    /// A point with `k` copies before it is in nobody's `k` nearest, so it gets a score that fails.
    /// Otherwise a pile in the middle of the data, such as empty cells, would pass every leaf.
    #[inline(always)]
    pub fn tile(&self, leaf: usize, k: usize) -> Tile<'_> {
        let (header, pairs) = self.strips[leaf * self.width()..][..self.width()].split_at(HEADER);
        let (k, failing) = (Quad::splat(k as i32), Quad::splat(i32::MIN / 2));
        Tile {
            starts: std::array::from_fn(|at| header[1][at].less(k).select(header[0][at], failing)),
            pairs,
        }
    }
}

impl Tile<'_> {
    /// For each of two probes, whether it lets any point through. The 2 x 16 scores fill half the
    /// registers, and each strip is loaded once for both.
    #[inline(always)]
    pub fn passes(&self, probes: &[Probe; 2]) -> [bool; 2] {
        let mut scores = [self.starts; 2];
        for (strip, (&first, &second)) in
            self.pairs.iter().zip(probes[0].pairs.iter().zip(&probes[1].pairs))
        {
            for (at, &points) in strip.iter().enumerate() {
                scores[0][at] = scores[0][at] + points.dot_pairs(Quad::splat(first));
                scores[1][at] = scores[1][at] + points.dot_pairs(Quad::splat(second));
            }
        }
        [0, 1].map(|which| {
            let [a, b, c, d] = scores[which];
            Quad::splat(probes[which].threshold).less(a.max(b).max(c.max(d))).bits() != 0
        })
    }
}

/// By counting, which for so few values is quick, and spares the binary a sort of floats.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let values: Vec<f32> = values.collect();
    let is_low = |value: &f32| {
        values.iter().filter(|&other| other < value).count() as f32 <= share * SAMPLE as f32
    };
    values.iter().copied().filter(is_low).fold(f32::MIN, f32::max)
}
