//! One set of points, ready to be searched by whichever method suits it.

use super::candidates::Candidates;
use super::census::Pairing;
use super::descent::Descent;
use super::flat::FlatScan;
use super::frame::{Frame, Metric, for_each_point};
use super::goal::Goal;
use super::leaves::Leaves;
use super::sketch::Sketch;
use super::tree::Tree;
use super::walk::Walk;
use super::writer::RowWriter;
use super::{Method, Reach};
use crate::error::Result;
use crate::input::{Input, Selection};
use crate::pace::Pacer;

/// Up to this many dimensions the tree always wins.
const MAX_TREE_DIMS: usize = 4;

/// The flat scan passes about this many leaves in the time that a descent takes for one.
const FLAT_ADVANTAGE: usize = 6;

/// Descents that are tried to see how well the tree prunes, and their `k`.
const TRIALS: usize = 16;

pub struct Index {
    pub(super) frame: Frame,
    pub(super) tree: Tree,
    /// Present if the flat scan was chosen.
    sketch: Option<Sketch>,
}

impl Index {
    pub async fn new(points: &Input, metric: Metric, pacer: &Pacer) -> Result<Self> {
        super::check_shape(points)?;
        pacer.stage(points.rows, 1.0);
        Self::of_rows(points, &Selection::Range(0..points.rows), metric, pacer).await
    }

    /// Advances `pacer` by one item a row.
    pub(super) async fn of_rows(
        points: &Input,
        rows: &Selection<'_>,
        metric: Metric,
        pacer: &Pacer,
    ) -> Result<Self> {
        let name = &points.name;
        let mut leaves = Leaves::with_capacity(rows.count(), points.columns, name)?;
        let frame = Frame::fit(points, rows, metric, pacer).await?;
        for_each_point(points, rows, metric, pacer, |id, point| {
            leaves.push(id, frame.place(point));
            Ok(())
        })
        .await?;
        let tree = Tree::build(leaves, name, pacer).await?;
        let sketch = match prunes_well(&tree, metric, pacer).await? {
            true => None,
            false => Some(Sketch::new(&tree.leaves, name, pacer).await?),
        };
        Ok(Self { frame, tree, sketch })
    }

    pub fn size(&self) -> usize {
        self.tree.leaves.len
    }

    pub fn method(&self) -> Method {
        if self.sketch.is_some() { Method::Flat } else { Method::KdTree }
    }

    pub(super) fn pair<'a>(&'a self, queries: &'a Tree, reach: Reach) -> Pairing<'a> {
        let (k, limit) = (reach.k.min(self.size()).max(1), self.frame.key_limit(reach.radius));
        Pairing { points: &self.tree, queries, goal: Goal { metric: self.frame.metric, k, limit } }
    }

    /// Writes a row for each of `queries`, and advances `pacer` by one item a row.
    pub(super) async fn search(
        &self,
        queries: &Tree,
        reach: Reach,
        out: &mut RowWriter<'_>,
        pacer: &Pacer,
    ) -> Result<()> {
        let Pairing { points, goal, .. } = self.pair(queries, reach);
        out.unit = self.frame.unit();
        match &self.sketch {
            Some(sketch) => FlatScan::new(points, sketch, goal).run(queries, out, pacer).await,
            None => Walk::new(points, goal).run(queries, out, pacer).await,
        }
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
