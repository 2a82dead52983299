//! Points grouped around k-means centres, so that a query can look in the nearest groups only.
//!
//! Cells stay small, however many the points. Where that makes too many centres to scan, those are
//! grouped in turn. So the work for a query hardly grows with the data.

use std::ops::Range;

use super::leaves::{LEAF, Leaves};
use super::probing::{BATCH, Probing};
use super::sketch::Sketch;
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;

/// Points in the average cell, for all but small data. Larger cells have more points scanned, and smaller ones more centres.
const MAX_CELL: usize = 96;

/// Up to this many centres are quicker to scan than to group.
const MAX_UNGROUPED: usize = 1500;

/// The centres start as the means of runs of the kd-tree, which is close enough for a few of Lloyd's
/// steps on a sample to do.
const STEPS: usize = 3;
const SAMPLING: usize = 4;

pub struct Cells {
    /// If they are grouped: cell after cell, each padded to whole leaves.
    pub points: Leaves,
    pub sketch: Sketch,
    pub grouping: Option<Box<Grouping>>,
}

pub struct Grouping {
    /// A centre's id is its cell.
    pub centers: Cells,
    /// The leaves of each cell, and the points in them.
    pub extents: Vec<(Range<usize>, usize)>,
}

impl Cells {
    /// Takes what [`group`] gives.
    pub async fn new(
        points: Leaves,
        grouping: Option<Box<Grouping>>,
        pacer: &Pacer,
    ) -> Result<Self> {
        Ok(Self { sketch: Sketch::new(&points, "points", pacer).await?, points, grouping })
    }
}

pub fn cell_size(points: usize) -> usize {
    (points.isqrt() / 2).clamp(2 * LEAF, MAX_CELL)
}

/// Copies `points`, of which near ones come together, into cells. Identical points share a cell.
pub async fn group(points: &Leaves, pacer: &Pacer) -> Result<(Leaves, Option<Box<Grouping>>)> {
    let (count, samples) =
        (points.len.div_ceil(cell_size(points.len)), points.len.div_ceil(SAMPLING));
    let mut assigned = memory::with_capacity(points.len, "points")?;
    assigned.extend((0..samples as u64).map(|at| (at * count as u64 / samples as u64) as u32));
    let mut step = 0;
    let centers = loop {
        let centers = means(points, &assigned, count, pacer).await?;
        let (centers, grouping) = match centers.len > MAX_UNGROUPED {
            true => Box::pin(group(&centers, pacer)).await?,
            false => (centers, None),
        };
        let centers = Cells::new(centers, grouping, pacer).await?;
        assign(points, if step < STEPS { SAMPLING } else { 1 }, &centers, &mut assigned, pacer)
            .await?;
        if step == STEPS {
            break centers;
        }
        step += 1;
    };

    // Cells go in the order of their centres, so that those of one group lie together.
    let mut extents = memory::filled(count, (0..0, 0), "points", pacer).await?;
    assigned.iter().for_each(|&cell| extents[cell as usize].1 += 1);
    let mut leaves = 0;
    for at in centers.points.positions(0..centers.points.len) {
        let (range, size) = &mut extents[centers.points.id(at) as usize];
        *range = leaves..leaves + usize::div_ceil(*size, LEAF);
        (leaves, *size) = (range.end, 0);
    }
    let mut sources = memory::filled(leaves * LEAF, None, "points", pacer).await?;
    for (at, &cell) in assigned.iter().enumerate() {
        let (range, size) = &mut extents[cell as usize];
        sources[range.start * LEAF + *size] = std::num::NonZeroU32::new(at as u32 + 1);
        *size += 1;
        pacer.spend(10).await;
    }
    let mut grouped = Leaves::with_capacity(sources.len(), points.dims, "points")?;
    for source in sources {
        match source.map(|source| source.get() as usize - 1) {
            Some(at) => grouped.push(points.id(at), points.point(at)),
            None => grouped.finish_leaf(),
        }
        pacer.spend(4 * points.dims).await;
    }
    Ok((grouped, Some(Box::new(Grouping { centers, extents }))))
}

/// The mean of each cell that has any of the sampled points, numbered anew.
async fn means(points: &Leaves, assigned: &[u32], count: usize, pacer: &Pacer) -> Result<Leaves> {
    let (dims, mut sizes) = (points.dims, vec![0.0; count]);
    let mut sums = memory::filled(count * dims, 0.0, "points", pacer).await?;
    for (sample, &cell) in assigned.iter().enumerate() {
        sizes[cell as usize] += 1.0;
        for (sum, value) in
            sums[cell as usize * dims..].iter_mut().zip(points.point(sample * SAMPLING))
        {
            *sum += f64::from(value);
        }
        pacer.spend(4 * dims).await;
    }
    let mut centers = Leaves::with_capacity(count, dims, "points")?;
    for (sums, size) in sums.chunks(dims).zip(sizes).filter(|(_, size)| *size > 0.0) {
        centers.push(centers.len as u32, sums.iter().map(|sum| (sum / size) as f32));
        pacer.spend(4 * dims).await;
    }
    Ok(centers)
}

/// Lists a near centre, as a rule the nearest, for every `stride`-th point.
async fn assign(
    points: &Leaves,
    stride: usize,
    centers: &Cells,
    assigned: &mut Vec<u32>,
    pacer: &Pacer,
) -> Result<()> {
    let mut probing = Probing::for_centers(centers, 1);
    assigned.clear();
    for first in (0..points.len).step_by(stride * BATCH) {
        let batch: Vec<usize> = (first..points.len).step_by(stride).take(BATCH).collect();
        probing.search(points, &batch, pacer).await?;
        assigned.extend((0..batch.len()).map(|slot| probing.row(slot).0[0]));
    }
    Ok(())
}
