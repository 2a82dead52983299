//! Search by scanning every leaf, for data that the tree cannot prune.
//!
//! ```text
//! for each leaf of queries:
//!     for each leaf of points, nearest subtrees first, so that the bounds tighten early:
//!         for each pair of queries:
//!             score the 2 x 16 tile on the sketch
//!             measure the leaf in f32 for a query that any point might suit
//! ```

use std::ops::Range;

use super::candidates::Candidates;
use super::goal::Goal;
use super::leaves::LEAF;
use super::sketch::{Probe, Sketch};
use super::tree::Tree;
use super::writer::RowWriter;
use crate::error::Result;
use crate::pace::Pacer;

/// Leaves scanned between two looks at the pacer.
const RUN: usize = 256;

pub struct FlatScan<'a> {
    tree: &'a Tree,
    sketch: &'a Sketch,
    probes: [Probe; LEAF],
    queries: [Query; LEAF],
}

struct Query {
    point: Vec<f32>,
    best: Candidates,
}

impl<'a> FlatScan<'a> {
    pub fn new(tree: &'a Tree, sketch: &'a Sketch, goal: Goal) -> Self {
        let query = |_| Query { point: Vec::new(), best: Candidates::new(goal) };
        Self { tree, sketch, probes: Default::default(), queries: std::array::from_fn(query) }
    }

    pub async fn run(
        &mut self,
        queries: &Tree,
        out: &mut RowWriter<'_>,
        pacer: &Pacer,
    ) -> Result<()> {
        let dims = self.tree.dims();
        for index in 0..queries.leaves.count() {
            let (leaf, occupied) = (queries.leaf(index, dims), queries.leaves.occupied(index));
            // Queries go in pairs, so an odd one out is doubled.
            let active = occupied.next_multiple_of(2);
            for slot in 0..active {
                self.start(slot, leaf.point(slot.min(occupied - 1)));
            }
            let home = self.tree.leaf_near(&self.queries[0].point);
            for leaves in outwards_from(home, self.tree.leaves.count()) {
                for first in leaves.clone().step_by(RUN) {
                    let run = first..leaves.end.min(first + RUN);
                    pacer.spend(run.len() * active * (4 + dims / 2)).await;
                    self.scan(run, active)?;
                }
            }
            for (slot, query) in self.queries[..occupied].iter_mut().enumerate() {
                query.best.settle();
                out.push(leaf.id(slot), query.best.row())?;
                pacer.spend(16 * query.best.row().0.len()).await;
            }
            pacer.advance(occupied);
        }
        Ok(())
    }

    fn start(&mut self, slot: usize, point: impl Iterator<Item = f32> + Clone) {
        let (query, probe) = (&mut self.queries[slot], &mut self.probes[slot]);
        query.point.clear();
        query.point.extend(point.clone());
        query.best.restart();
        self.sketch.round(point, probe);
        self.sketch.aim(probe, query.best.bound);
    }

    #[inline(never)]
    fn scan(&mut self, leaves: Range<usize>, active: usize) -> Result<()> {
        for leaf in leaves {
            let (tile, mut passed) = (self.sketch.tile(leaf, self.queries[0].best.goal.k), 0_u32);
            for (pair, probes) in self.probes[..active].as_chunks().0.iter().enumerate() {
                let [first, second] = tile.passes(probes);
                passed |= (u32::from(first) | u32::from(second) << 1) << (2 * pair);
            }
            while passed != 0 {
                self.measure(leaf, passed.trailing_zeros() as usize)?;
                passed &= passed - 1;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn measure(&mut self, leaf: usize, slot: usize) -> Result<()> {
        let (leaf, Query { point, best }) =
            (self.tree.leaf(leaf, self.tree.dims()), &mut self.queries[slot]);
        best.offer(leaf.squared_distances(point), leaf.ids)?;
        self.sketch.aim(&mut self.probes[slot], best.bound);
        Ok(())
    }
}

/// All `count` leaves: `home`, then the other half of each subtree that holds it, smallest first.
fn outwards_from(home: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    let siblings = (0..count.next_power_of_two().ilog2()).map(move |height| {
        let first = ((home >> height) ^ 1) << height;
        first..count.min(first + (1 << height))
    });
    std::iter::once(home..home + 1).chain(siblings)
}
