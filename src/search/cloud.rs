//! One set of points, in its frame and sorted into a tree.

use super::frame::{Frame, Metric, for_each_point};
use super::goal::Goal;
use super::leaves::Leaves;
use super::tree::Tree;
use super::{Accuracy, Reach};
use crate::error::Result;
use crate::graph::Team;
use crate::input::{Input, Selection};
use crate::pace::Pacer;

pub struct Cloud {
    pub frame: Frame,
    pub tree: Tree,
}

/// One tree of queries against one tree of points.
pub struct Pairing<'a> {
    pub points: &'a Tree,
    pub queries: &'a Tree,
    pub goal: Goal,
    /// The distance that a key of 1 stands for.
    pub unit: f32,
    pub accuracy: Accuracy,
}

impl Pairing<'_> {
    /// Whether the queries are the points.
    pub fn is_own(&self) -> bool {
        std::ptr::eq(self.points, self.queries)
    }
}

impl Cloud {
    /// Advances `pacer` by one item a row.
    pub async fn new(
        points: &Input,
        rows: &Selection<'_>,
        metric: Metric,
        team: Option<&dyn Team>,
        pacer: &Pacer,
    ) -> Result<Self> {
        let mut leaves = Leaves::with_capacity(rows.count(), points.columns, &points.name)?;
        let frame = Frame::fit(points, rows, metric, pacer).await?;
        for_each_point(points, rows, metric, pacer, |id, point| {
            leaves.push(id, frame.place(point));
            Ok(())
        })
        .await?;
        Ok(Self { frame, tree: Tree::build(leaves, &points.name, team, pacer).await? })
    }

    pub fn size(&self) -> usize {
        self.tree.leaves.len
    }

    /// `queries` must be in this cloud's frame.
    pub fn pair<'a>(&'a self, queries: &'a Tree, reach: Reach) -> Pairing<'a> {
        let (k, limit) = (reach.k.min(self.size()).max(1), self.frame.key_limit(reach.radius));
        let goal = Goal { metric: self.frame.metric, k, limit };
        Pairing {
            points: &self.tree,
            queries,
            goal,
            unit: self.frame.unit(),
            accuracy: reach.accuracy,
        }
    }
}
