//! Search on the calling thread, by whichever method suits each cloud and each request.

use std::cell::OnceCell;

use super::approximate::{self, LEAST_SAMPLE};
use super::backend::Backend;
use super::candidates::Candidates;
use super::cells::{self, Cells};
use super::cloud::{Cloud, Pairing};
use super::descent::Descent;
use super::flat::scan_all;
use super::frame::Metric;
use super::goal::Goal;
use super::sketch::Sketch;
use super::tree::Tree;
use super::walk::Walk;
use super::writer::RowWriter;
use super::{Method, Reach, Report};
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;

/// Up to this many dimensions the tree always wins.
const MAX_TREE_DIMS: usize = 4;

/// The flat scan passes about this many leaves in the time that a descent takes for one.
const FLAT_ADVANTAGE: usize = 6;

/// Descents that are tried to see how well the tree prunes, and their `k`.
const TRIALS: usize = 16;

/// A descent that visits no more than this is as quick as an approximate search.
const CHEAP_VISITS: usize = 100;

/// With fewer queries, or points, checking the sample would cost more than it saves.
const MIN_APPROXIMATE: usize = 10 * LEAST_SAMPLE;

/// A query looks in a small share of the cells only if its row is a small share of the points.
const MIN_POINTS_PER_NEIGHBOR: usize = 50;

/// If cells cannot reach this recall, the tree would not prune either, so it need not be kept.
const MAX_DEDICATED_RECALL: f64 = 0.99;

#[derive(Clone)]
pub struct Cpu;

/// What is known of one cloud. The sketch and the cells are made when first needed.
pub struct Survey {
    /// The leaves and nodes that a descent visits, as far as that decides anything.
    visits: usize,
    sketch: OnceCell<Box<Sketch>>,
    cells: OnceCell<Box<Cells>>,
}

impl Backend for Cpu {
    type Prepared = Vec<Survey>;

    async fn prepare(&self, clouds: &[Cloud], pacer: &Pacer) -> Result<Vec<Survey>> {
        let mut surveys = memory::with_capacity(clouds.len(), "groups")?;
        for Cloud { frame, tree } in clouds {
            let visits = trial_visits(tree, frame.metric, pacer).await?;
            surveys.push(Survey { visits, sketch: OnceCell::new(), cells: OnceCell::new() });
        }
        Ok(surveys)
    }

    async fn dedicate(
        &self,
        surveys: &mut Vec<Survey>,
        clouds: &mut [Cloud],
        reach: Reach,
        pacer: &Pacer,
    ) -> Result<()> {
        for (survey, cloud) in surveys.iter_mut().zip(clouds) {
            if reach.accuracy.recall <= MAX_DEDICATED_RECALL
                && survey.suits_approximation(&cloud.pair(&cloud.tree, reach))
            {
                let (points, grouping) = cells::group(&cloud.tree.leaves, pacer).await?;
                // The sketch then takes the place of the tree's copy.
                cloud.tree.leaves.strips = Vec::new();
                survey.cells = Box::new(Cells::new(points, grouping, pacer).await?).into();
            }
        }
        Ok(())
    }

    async fn search(
        &self,
        surveys: &Vec<Survey>,
        pairings: &[Pairing<'_>],
        out: &mut RowWriter<'_>,
        pacer: &Pacer,
    ) -> Result<Vec<Report>> {
        let (mut walk, mut reports) = (None, memory::with_capacity(pairings.len(), "groups")?);
        for (survey, pairing) in surveys.iter().zip(pairings) {
            let points = &pairing.points.leaves;
            out.unit = pairing.unit;
            if survey.suits_approximation(pairing) {
                let make = async {
                    let (points, grouping) = cells::group(points, pacer).await?;
                    Cells::new(points, grouping, pacer).await
                };
                let cells = get_or_make(&survey.cells, make).await?;
                let chosen = approximate::calibrate(cells, pairing, pacer).await?;
                if !chosen.0.is_exact() || points.strips.is_empty() {
                    reports.push(approximate::search(cells, chosen, pairing, out, pacer).await?);
                    continue;
                }
            }
            reports.push(if survey.visits > points.count() / FLAT_ADVANTAGE {
                let sketch =
                    get_or_make(&survey.sketch, Sketch::new(points, "points", pacer)).await?;
                scan_all(pairing, sketch, out, pacer).await?;
                Report::exact(Method::Flat)
            } else {
                walk.get_or_insert_with(|| Walk::new(pairing)).run(pairing, out, pacer).await?;
                Report::exact(Method::KdTree)
            });
        }
        Ok(reports)
    }
}

impl Survey {
    fn suits_approximation(&self, pairing: &Pairing) -> bool {
        let (points, queries) = (pairing.points.leaves.len, pairing.queries.leaves.len);
        let large = points.min(queries) >= MIN_APPROXIMATE
            && pairing.goal.k <= points / MIN_POINTS_PER_NEIGHBOR;
        pairing.accuracy.recall < 1.0 && large && self.visits > CHEAP_VISITS
    }
}

/// Queries that overlap may each make it. They make the same, and the first is kept.
async fn get_or_make<T>(
    kept: &OnceCell<Box<T>>,
    make: impl Future<Output = Result<T>>,
) -> Result<&T> {
    if let Some(kept) = kept.get() {
        return Ok(kept);
    }
    let made = Box::new(make.await?);
    Ok(kept.get_or_init(|| made))
}

/// The dimension alone does not tell how well the tree prunes: real embeddings often lie near a
/// low-dimensional surface. This counts work instead of timing it, so the choice is the same on every run.
async fn trial_visits(tree: &Tree, metric: Metric, pacer: &Pacer) -> Result<usize> {
    let (dims, leaves) = (tree.dims(), tree.leaves.count());
    if dims <= MAX_TREE_DIMS || leaves < TRIALS {
        return Ok(0);
    }
    let mut best = Candidates::new(Goal { metric, k: TRIALS, limit: f32::INFINITY });
    let (mut descent, mut visited) = (Descent::default(), 0);
    for trial in 0..TRIALS {
        if visited / TRIALS > (leaves / FLAT_ADVANTAGE).max(CHEAP_VISITS) {
            break;
        }
        let query: Vec<f32> = tree.leaves.point(tree.leaves.len / TRIALS * trial).collect();
        let work = descent.search(tree, &query, dims, &mut best)?;
        visited += work;
        pacer.spend(work * tree.visit_cost()).await;
    }
    Ok(visited / TRIALS)
}
