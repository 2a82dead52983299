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

use super::leaves::{LEAF, Leaves, QUADS};
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;
use crate::simd::Quad;

/// The length of the longest point. With rounding it stays within `i16`, and scores within `i32`.
const LONGEST: f64 = 30_000.0;

/// One pair of axes of one leaf, or its scores.
type Strip = [Quad<i32>; QUADS];

pub struct Sketch {
    center: Vec<f64>,
    scale: f64,
    /// For each leaf: `-|x'|^2 / 2`, then each pair of axes.
    strips: Vec<Strip>,
}

/// A query, rounded as the points are.
#[derive(Default)]
pub struct Probe {
    pairs: Vec<i32>,
    /// `None` for a query too long to round, which lets everything through.
    squared_length: Option<f64>,
    /// Points that score higher than this may be within the bound.
    threshold: i32,
}

impl Sketch {
    pub async fn new(points: &Leaves, name: &str, pacer: &Pacer) -> Result<Self> {
        let dims = points.dims;
        let point = |at: usize| points.get(at / LEAF, dims).point(at % LEAF);
        let mut sketch = Self { center: vec![0.0; dims], scale: 1.0, strips: Vec::new() };
        for at in 0..points.len {
            for (mean, value) in sketch.center.iter_mut().zip(point(at)) {
                *mean += f64::from(value) / points.len as f64;
            }
            pacer.spend(2 * dims).await;
        }
        let mut longest = 1.0;
        for at in 0..points.len {
            longest = sketch.length(point(at)).max(longest);
            pacer.spend(2 * dims).await;
        }
        sketch.scale = LONGEST / longest;

        let (width, mut probe) = (sketch.width(), Probe::default());
        let mut strips =
            memory::filled(points.count() * width, [Quad::splat(0); QUADS], name, pacer).await?;
        for at in 0..points.len {
            sketch.round(point(at), &mut probe);
            let start = -(probe.squared_length.unwrap_or(0.0) / 2.0) as i32;
            for (strip, &value) in
                strips[at / LEAF * width..].iter_mut().zip([start].iter().chain(&probe.pairs))
            {
                Quad::flatten_mut(strip)[at % LEAF] = value;
            }
            pacer.spend(6 * dims).await;
        }
        Ok(Self { strips, ..sketch })
    }

    fn width(&self) -> usize {
        1 + self.center.len().div_ceil(2)
    }

    fn offsets(&self, point: impl Iterator<Item = f32>) -> impl Iterator<Item = f64> {
        point.zip(&self.center).map(|(value, center)| (f64::from(value) - center) * self.scale)
    }

    fn length(&self, point: impl Iterator<Item = f32>) -> f64 {
        self.offsets(point).map(|offset| offset * offset).sum::<f64>().sqrt()
    }

    pub fn round(&self, point: impl Iterator<Item = f32>, probe: &mut Probe) {
        probe.pairs.clear();
        probe.pairs.resize(self.width() - 1, 0);
        let mut squared_length = 0.0;
        for (axis, offset) in self.offsets(point).enumerate() {
            let rounded = offset.round_ties_even();
            probe.pairs[axis / 2] |= i32::from(rounded as i16 as u16) << (16 * (axis % 2));
            squared_length += rounded * rounded;
        }
        let fits = squared_length <= f64::from(i16::MAX).powi(2);
        probe.squared_length = fits.then_some(squared_length);
    }

    /// From now on `probe` lets through every point within the squared distance `bound`.
    pub fn aim(&self, probe: &mut Probe, bound: f32) {
        let dims = self.center.len() as f64;
        // The bound is on a sum in f32, which may have come out below the true distance.
        let radius = f64::from(bound).sqrt() * (1.0 + (dims + 2.0) * f64::from(f32::EPSILON));
        let reach = radius * self.scale + dims.sqrt();
        probe.threshold = match probe.squared_length {
            Some(squared_length) => ((squared_length - reach * reach) / 2.0 - 2.0) as i32,
            None => i32::MIN,
        };
    }

    /// For each of two probes, whether it lets any point of `leaf` through. The 2 x 16 scores fill
    /// half the registers, and each strip is loaded once for both.
    #[inline(always)]
    pub fn passes(&self, leaf: usize, probes: &[Probe; 2]) -> [bool; 2] {
        let width = self.width();
        let strips = &self.strips[leaf * width..][..width];
        let mut scores = [strips[0]; 2];
        for (strip, (&first, &second)) in
            strips[1..].iter().zip(probes[0].pairs.iter().zip(&probes[1].pairs))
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
