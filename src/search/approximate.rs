//! Search that reaches a given recall, by looking only in the cells nearest to each query.
//!
//! ```text
//! search a sample of the queries exactly
//! find the fewest cells at which that sample reaches the recall, with a margin for chance
//! for each batch of queries:
//!     list the queries that look in each cell; scan the cell for all of them at once
//! ```
//!
//! A row is the exact best of its cells, so it does not depend on its batch, or on how many workers
//! share the batches.

use super::cells::Cells;
use super::cloud::Pairing;
use super::flat::{GROUP, Scan};
use super::leaves::{LEAF, Leaves, PADDING};
use super::writer::RowWriter;
use crate::error::Result;
use crate::pace::Pacer;
use crate::random::Key;

/// Queries searched together: enough to share each cell, and few enough to stay in cache.
const BATCH: usize = 512;

/// Rows checked exactly: one in so many, within these limits. More rows allow a thinner margin.
const ROWS_PER_SAMPLE: usize = 800;
pub const LEAST_SAMPLE: usize = 300;
const MOST_SAMPLE: usize = 1200;

/// The sample must pass the recall by this many standard errors.
const MARGIN: f64 = 3.0;

/// Beyond one in this many of the cells, exact search is about as fast.
const MOST_CELLS: usize = 3;

/// A batch of queries, and the search of their cells.
struct Probing<'a> {
    cells: &'a Cells,
    k: usize,
    scan: Scan<'a>,
    /// For each cell, the slots that look in it.
    visitors: Vec<Vec<u32>>,
}

/// Returns the recall of the sample, or `None`, with nothing written, if exact search is as good.
pub async fn search(
    cells: &Cells,
    pairing: &Pairing<'_>,
    out: &mut RowWriter<'_>,
    pacer: &Pacer,
) -> Result<Option<f64>> {
    let (k, visitors) = (pairing.goal.k, vec![Vec::new(); cells.extents.len()]);
    let mut probing = Probing { cells, k, scan: cells.points.scan(pairing.goal), visitors };
    let Some((probes, recall)) = probing.calibrate(pairing, pacer).await? else { return Ok(None) };

    // The points themselves are best taken cell by cell, since they then look in the same cells.
    let queries = if pairing.is_own() { &cells.points.leaves } else { &pairing.queries.leaves };
    let mut centers = cells.centers.scan_nearest(probes);
    for first in (0..queries.len).step_by(BATCH) {
        let batch: Vec<usize> = (first..queries.len.min(first + BATCH))
            .filter(|&at| queries.id(at) != PADDING.to_bits())
            .collect();
        if out.takes_turn() {
            find_cells(&mut centers, queries, &batch, pacer).await?;
            probing.run(&mut centers, probes, batch.len(), pacer).await?;
            for (slot, &at) in batch.iter().enumerate() {
                out.push(queries.id(at), probing.scan.row(slot))?;
                pacer.spend(16 * k).await;
            }
        }
        pacer.advance(batch.len());
    }
    Ok(Some(recall))
}

/// Leaves the nearest centres of the queries at these positions in `centers`.
async fn find_cells(
    centers: &mut Scan<'_>,
    queries: &Leaves,
    batch: &[usize],
    pacer: &Pacer,
) -> Result<()> {
    let mut near = 0;
    for first in (0..batch.len()).step_by(GROUP) {
        let slots = first..batch.len().min(first + GROUP);
        slots.clone().for_each(|slot| centers.start(slot, queries.point(batch[slot])));
        centers.offer_outwards(near, slots, pacer).await?;
        near = centers.row(first).0[0] as usize / LEAF;
    }
    Ok(())
}

impl Probing<'_> {
    /// Searches the first `probes` cells that `centers` found for each of its `count` queries.
    async fn run(
        &mut self,
        centers: &mut Scan<'_>,
        probes: usize,
        count: usize,
        pacer: &Pacer,
    ) -> Result<()> {
        let extents = &self.cells.extents;
        (0..count).for_each(|slot| self.scan.start(slot, centers.point(slot).iter().copied()));
        // The nearest cells go first, for all queries, so that the others meet tight bounds.
        for ranks in [0..1, 1..probes.min(4), probes.min(4)..probes] {
            for slot in 0..count {
                let nearest = &centers.row(slot).0[..probes];
                if nearest.iter().map(|&cell| extents[cell as usize].1).sum::<usize>() >= self.k {
                    nearest[ranks.clone()]
                        .iter()
                        .for_each(|&cell| self.visitors[cell as usize].push(slot as u32));
                } else if ranks.start == 0 {
                    // Too few points for a full row.
                    self.visitors.iter_mut().for_each(|visitors| visitors.push(slot as u32));
                }
                pacer.spend(4 * probes).await;
            }
            for ((leaves, _), visitors) in
                extents.iter().zip(&mut self.visitors).filter(|(_, visitors)| !visitors.is_empty())
            {
                self.scan.offer(leaves.clone(), visitors, false, pacer).await?;
                visitors.clear();
            }
        }
        Ok(())
    }

    /// The cells that a query must look in, and the recall that the sample then has.
    async fn calibrate(
        &mut self,
        pairing: &Pairing<'_>,
        pacer: &Pacer,
    ) -> Result<Option<(usize, f64)>> {
        let (queries, wanted, most) = (
            &pairing.queries.leaves,
            pairing.accuracy.recall,
            self.cells.extents.len() / MOST_CELLS,
        );
        let size = (queries.len / ROWS_PER_SAMPLE).clamp(LEAST_SAMPLE, MOST_SAMPLE);
        let (stratum, key) = (queries.len / size, Key::new(pairing.accuracy.seed));
        let sample: Vec<usize> = (0..size)
            .map(|at| at * stratum + key.child(at as u64).below(stratum as u32) as usize)
            .collect();
        let mut centers = self.cells.centers.scan_nearest(most.max(1));
        find_cells(&mut centers, queries, &sample, pacer).await?;

        // Each true row's length and furthest key.
        let mut truths = Vec::new();
        for (slot, &at) in sample.iter().enumerate() {
            self.scan.start(slot, queries.point(at));
        }
        self.scan.offer_outwards(0, 0..size, pacer).await?;
        for slot in 0..size {
            let keys = self.scan.row(slot).1;
            truths.push((keys.len(), keys.last().copied()));
        }

        // Cells that barely hold a row would pass, but only by sending queries to scan everything.
        let cell_size = pairing.points.leaves.len / self.cells.extents.len();
        // Double until it is enough, and then halve the gap until it is within an eighth.
        let (mut too_few, mut enough) = (2 * self.k / cell_size, None);
        loop {
            let probes = match enough {
                None if too_few >= most => return Ok(None),
                None => (2 * too_few).max(4).min(most),
                Some((probes, _)) if probes - too_few <= 1.max(probes / 8) => return Ok(enough),
                Some((probes, _)) => probes.midpoint(too_few),
            };
            self.run(&mut centers, probes, size, pacer).await?;
            let (recall, error) = self.recall(&truths, usize::from(pairing.is_own()));
            if recall - MARGIN * error >= wanted {
                enough = Some((probes, recall));
            } else {
                too_few = probes;
            }
        }
    }

    /// The share of true neighbours found, and its standard error. A neighbour counts if it is no
    /// further than the true row's last, so that ties are fair; the `own` entry of each row does not.
    fn recall(&mut self, truths: &[(usize, Option<f32>)], own: usize) -> (f64, f64) {
        let mut rows = Vec::new();
        for (slot, &(len, last)) in truths.iter().enumerate() {
            let found = self.scan.row(slot).1.iter().filter(|&&key| Some(key) <= last).count();
            rows.push(((len - found) as f64, (len - own) as f64));
        }
        let total = rows.iter().map(|row| row.1).sum::<f64>().max(1.0);
        let missed = rows.iter().map(|row| row.0).sum::<f64>() / total;
        // A few more misses than were seen, lest a sample without any claim to have no error.
        let squares =
            4.0 + rows.iter().map(|(misses, len)| (misses - missed * len).powi(2)).sum::<f64>();
        (1.0 - missed, squares.sqrt() / total)
    }
}
