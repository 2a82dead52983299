//! Search that reaches a given recall, by looking only in the cells nearest to each query.
//!
//! ```text
//! search a sample of the queries exactly
//! find the fewest cells at which that sample reaches the recall, with a margin for chance
//! search every query in that many
//! ```

use super::cells::{Cells, cell_size};
use super::cloud::Pairing;
use super::leaves::Leaves;
use super::probing::{BATCH, Probing};
use super::writer::RowWriter;
use super::{Method, Report};
use crate::error::Result;
use crate::pace::Pacer;
use crate::random::Key;

/// Rows checked exactly: one in so many, within these limits. More rows allow a thinner margin.
const ROWS_PER_SAMPLE: usize = 800;
pub const LEAST_SAMPLE: usize = 300;
const MOST_SAMPLE: usize = 1200;

/// The sample must pass the recall by this many standard errors.
const MARGIN: f64 = 3.0;

/// The search of `cells` that the sample asks for, and the sample's recall. It may be an exact one.
pub async fn calibrate<'a>(
    cells: &'a Cells,
    pairing: &Pairing<'_>,
    pacer: &Pacer,
) -> Result<(Probing<'a>, f64)> {
    let (&Pairing { goal, accuracy, .. }, queries) = (pairing, queries_of(cells, pairing));
    let size = (queries.len / ROWS_PER_SAMPLE).clamp(LEAST_SAMPLE, MOST_SAMPLE);
    let (stratum, key) = (queries.len / size, Key::new(accuracy.seed));
    let draw = |at: usize| {
        let positions: Vec<usize> = queries.positions(at * stratum..(at + 1) * stratum).collect();
        positions.get(key.child(at as u64).scaled_to(positions.len() as u32) as usize).copied()
    };
    let sample: Vec<usize> = (0..size).filter_map(draw).collect();

    let mut exact = Probing::new(cells, goal, usize::MAX);
    exact.search(queries, &sample, pacer).await?;
    // Each true row's length and furthest key.
    let truths: Vec<_> = (0..sample.len())
        .map(|slot| {
            let keys = exact.row(slot).1;
            (keys.len(), keys.last().copied())
        })
        .collect();

    // Cells that barely hold a row would pass, but only by sending queries to scan everything.
    let mut too_few = 2 * goal.k / cell_size(pairing.points.leaves.len);
    // Double until it is enough, and then halve the gap until it is within an eighth.
    let mut enough: Option<(usize, f64)> = None;
    loop {
        let probes = match enough {
            None => (2 * too_few).max(4),
            Some((probes, recall)) if probes - too_few <= 1.max(probes / 8) => {
                return Ok((Probing::new(cells, goal, probes), recall));
            }
            Some((probes, _)) => probes.midpoint(too_few),
        };
        let mut probing = Probing::new(cells, goal, probes);
        if probing.is_exact() {
            enough = Some((probes, 1.0));
            continue;
        }
        probing.search(queries, &sample, pacer).await?;
        let (recall, error) = recall(&mut probing, &truths, usize::from(pairing.is_own()));
        if recall - MARGIN * error >= accuracy.recall {
            enough = Some((probes, recall));
        } else {
            too_few = probes;
        }
    }
}

/// Writes a row for each query, with what [`calibrate`] gave.
pub async fn search(
    cells: &Cells,
    (mut probing, recall): (Probing<'_>, f64),
    pairing: &Pairing<'_>,
    out: &mut RowWriter<'_>,
    pacer: &Pacer,
) -> Result<Report> {
    let queries = queries_of(cells, pairing);
    for first in (0..queries.len).step_by(BATCH) {
        let batch: Vec<usize> = queries.positions(first..queries.len.min(first + BATCH)).collect();
        if out.takes_turn() {
            probing.search(queries, &batch, pacer).await?;
            for (slot, &at) in batch.iter().enumerate() {
                out.push(queries.id(at), probing.row(slot))?;
                pacer.spend(16 * pairing.goal.k).await;
            }
        }
        pacer.advance(batch.len());
    }
    Ok(Report { method: if probing.is_exact() { Method::Flat } else { Method::Cells }, recall })
}

/// The points themselves are best taken cell by cell, since they then look in the same cells.
fn queries_of<'a>(cells: &'a Cells, pairing: &Pairing<'a>) -> &'a Leaves {
    if pairing.is_own() { &cells.points } else { &pairing.queries.leaves }
}

/// The share of true neighbours found, and its standard error. A neighbour counts if it is no
/// further than the true row's last, so that ties are fair; the `own` entry of each row does not.
fn recall(probing: &mut Probing, truths: &[(usize, Option<f32>)], own: usize) -> (f64, f64) {
    let mut rows = Vec::new();
    for (slot, &(len, last)) in truths.iter().enumerate() {
        let found = probing.row(slot).1.iter().filter(|&&key| Some(key) <= last).count();
        rows.push(((len - found) as f64, (len - own) as f64));
    }
    let total = rows.iter().map(|row| row.1).sum::<f64>().max(1.0);
    let missed = rows.iter().map(|row| row.0).sum::<f64>() / total;
    // A few more misses than were seen, lest a sample without any claim to have no error.
    let squares =
        4.0 + rows.iter().map(|(misses, len)| (misses - missed * len).powi(2)).sum::<f64>();
    (1.0 - missed, squares.sqrt() / total)
}
