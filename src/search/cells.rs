//! Points grouped around k-means centres, so that a query can look in the nearest groups only.

use std::ops::Range;

use super::flat::{GROUP, Scan};
use super::frame::Metric;
use super::goal::Goal;
use super::leaves::{LEAF, Leaves};
use super::sketch::Sketch;
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;

/// There are this many cells times the root of the points: about where finding a query's cells costs
/// as much as searching them.
const CELLS_PER_ROOT: usize = 2;

/// The centres start as the means of runs of the kd-tree, which is close enough for a few of Lloyd's
/// steps on a sample to do.
const STEPS: usize = 4;
const SAMPLES_PER_CELL: usize = 24;

/// Leaves that can be scanned.
pub struct Sketched {
    pub leaves: Leaves,
    sketch: Sketch,
}

impl Sketched {
    async fn new(leaves: Leaves, pacer: &Pacer) -> Result<Self> {
        Ok(Self { sketch: Sketch::new(&leaves, "points", pacer).await?, leaves })
    }

    pub fn scan(&self, goal: Goal) -> Scan<'_> {
        Scan::new(&self.leaves, &self.sketch, goal)
    }

    /// For the `k` nearest. Whatever the metric, centres are Euclidean.
    pub fn scan_nearest(&self, k: usize) -> Scan<'_> {
        self.scan(Goal { metric: Metric::Euclidean, k, limit: f32::INFINITY })
    }
}

pub struct Cells {
    /// A centre's id is its cell.
    pub centers: Sketched,
    /// Cell after cell, each padded to whole leaves.
    pub points: Sketched,
    /// The leaves of each cell, and the points in them.
    pub extents: Vec<(Range<usize>, usize)>,
}

impl Cells {
    /// `points` are in tree order. Each goes to its nearest centre, so it is in the first cell that it
    /// would look in as a query, along with all its copies.
    pub async fn new(points: &Leaves, pacer: &Pacer) -> Result<Self> {
        let count = (CELLS_PER_ROOT * points.len.isqrt()).min(points.len / LEAF).max(1);
        let stride = (points.len / (SAMPLES_PER_CELL * count)).max(1);
        let samples = points.len.div_ceil(stride);
        let mut assigned: Vec<u32> =
            (0..samples as u64).map(|at| (at * count as u64 / samples as u64) as u32).collect();
        let mut centers = means(points, stride, &assigned, count, pacer).await?;
        for _ in 0..STEPS {
            assigned = assign(points, stride, &centers, pacer).await?;
            centers = means(points, stride, &assigned, count, pacer).await?;
        }

        let mut members = vec![Vec::new(); centers.leaves.len];
        for (at, cell) in assign(points, 1, &centers, pacer).await?.into_iter().enumerate() {
            memory::reserve(&mut members[cell as usize], 1, "points")?;
            members[cell as usize].push(at as u32);
            pacer.spend(10).await;
        }
        let (mut grouped, mut extents) =
            (Leaves::with_capacity(points.len + LEAF * count, points.dims, "points")?, Vec::new());
        for members in members {
            let first = grouped.count();
            for &at in &members {
                grouped.push(points.id(at as usize), points.point(at as usize));
                pacer.spend(4 * points.dims).await;
            }
            grouped.finish_leaf();
            extents.push((first..grouped.count(), members.len()));
        }
        Ok(Self { centers, points: Sketched::new(grouped, pacer).await?, extents })
    }
}

/// The mean of each cell that has any of every `stride`-th point, numbered anew.
async fn means(
    points: &Leaves,
    stride: usize,
    assigned: &[u32],
    count: usize,
    pacer: &Pacer,
) -> Result<Sketched> {
    let (dims, mut sizes) = (points.dims, vec![0.0; count]);
    let mut sums = memory::filled(count * dims, 0.0, "points", pacer).await?;
    for (sample, &cell) in assigned.iter().enumerate() {
        sizes[cell as usize] += 1.0;
        for (sum, value) in
            sums[cell as usize * dims..].iter_mut().zip(points.point(sample * stride))
        {
            *sum += f64::from(value);
        }
        pacer.spend(4 * dims).await;
    }
    let mut centers = Leaves::with_capacity(count, dims, "points")?;
    for (sums, size) in sums.chunks(dims).zip(sizes).filter(|(_, size)| *size > 0.0) {
        centers.push(centers.len as u32, sums.iter().map(|sum| (sum / size) as f32));
    }
    Sketched::new(centers, pacer).await
}

/// The nearest centre of every `stride`-th point.
async fn assign(
    points: &Leaves,
    stride: usize,
    centers: &Sketched,
    pacer: &Pacer,
) -> Result<Vec<u32>> {
    let (samples, mut scan) = (points.len.div_ceil(stride), centers.scan_nearest(1));
    let mut assigned = memory::with_capacity(samples, "points")?;
    while assigned.len() < samples {
        let batch = GROUP.min(samples - assigned.len());
        (0..batch)
            .for_each(|slot| scan.start(slot, points.point((assigned.len() + slot) * stride)));
        let near = assigned.last().map_or(0, |&cell| cell as usize / LEAF);
        scan.offer_outwards(near, 0..batch, pacer).await?;
        assigned.extend((0..batch).map(|slot| scan.row(slot).0[0]));
    }
    Ok(assigned)
}
