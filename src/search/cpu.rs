//! Search on the calling thread, by whichever method suits each cloud.

use super::Method;
use super::backend::Backend;
use super::candidates::Candidates;
use super::cloud::{Cloud, Pairing};
use super::descent::Descent;
use super::flat::FlatScan;
use super::frame::Metric;
use super::goal::Goal;
use super::sketch::Sketch;
use super::tree::Tree;
use super::walk::Walk;
use super::writer::RowWriter;
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;

/// Up to this many dimensions the tree always wins.
const MAX_TREE_DIMS: usize = 4;

/// The flat scan passes about this many leaves in the time that a descent takes for one.
const FLAT_ADVANTAGE: usize = 6;

/// Descents that are tried to see how well the tree prunes, and their `k`.
const TRIALS: usize = 16;

#[derive(Clone)]
pub struct Cpu;

impl Backend for Cpu {
    /// A sketch for each cloud that gets the flat scan.
    type Prepared = Vec<Option<Sketch>>;

    async fn prepare(&self, clouds: &[Cloud], pacer: &Pacer) -> Result<Self::Prepared> {
        let mut sketches = memory::with_capacity(clouds.len(), "groups")?;
        for Cloud { frame, tree } in clouds {
            sketches.push(match prunes_well(tree, frame.metric, pacer).await? {
                true => None,
                false => Some(Sketch::new(&tree.leaves, "points", pacer).await?),
            });
        }
        Ok(sketches)
    }

    fn method(sketches: &Self::Prepared, cloud: usize) -> Method {
        if sketches[cloud].is_some() { Method::Flat } else { Method::KdTree }
    }

    async fn search(
        &self,
        sketches: &Self::Prepared,
        pairings: &[Pairing<'_>],
        out: &mut RowWriter<'_>,
        pacer: &Pacer,
    ) -> Result<()> {
        let mut walk = None;
        for (sketch, pairing) in sketches.iter().zip(pairings) {
            let &Pairing { points, queries, goal, unit } = pairing;
            out.unit = unit;
            match sketch {
                Some(sketch) => {
                    FlatScan::new(points, sketch, goal).run(queries, out, pacer).await?
                }
                None => {
                    walk.get_or_insert_with(|| Walk::new(pairing)).run(pairing, out, pacer).await?
                }
            }
        }
        Ok(())
    }
}

/// The dimension alone does not tell: real embeddings often lie near a low-dimensional surface.
/// This counts work instead of timing it, so the choice is the same on every run.
async fn prunes_well(tree: &Tree, metric: Metric, pacer: &Pacer) -> Result<bool> {
    let (dims, leaves) = (tree.dims(), tree.leaves.count());
    if dims <= MAX_TREE_DIMS || leaves < TRIALS {
        return Ok(true);
    }
    let mut best = Candidates::new(Goal { metric, k: TRIALS, limit: f32::INFINITY });
    let (mut descent, mut visited) = (Descent::default(), 0);
    for trial in 0..TRIALS {
        let leaf = tree.leaf(leaves / TRIALS * trial, dims);
        let query: Vec<f32> = leaf.point(0).collect();
        let work = descent.search(tree, &query, dims, &mut best)?;
        visited += work;
        if visited > TRIALS * leaves / FLAT_ADVANTAGE {
            return Ok(false);
        }
        pacer.spend(work * tree.visit_cost()).await;
    }
    Ok(true)
}
