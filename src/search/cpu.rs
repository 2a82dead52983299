//! Search on the calling thread, by whichever method suits each cloud and each request.

use std::cell::OnceCell;

use super::approximate::{self, Calibration};
use super::backend::Backend;
use super::candidates::Candidates;
use super::cells::{self, Cells};
use super::cloud::{Cloud, Pairing};
use super::descent::Descent;
use super::flat::scan_all;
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

/// The flat scan wins once a descent visits one leaf in this many. On real and uniform data of 5 to 22
/// dimensions, they break even between 8 and 30.
const FLAT_ADVANTAGE: usize = 16;

/// Descents that are tried to see how well the tree prunes, and their `k`.
const TRIALS: usize = 16;

/// A descent that visits no more than this is as quick as an approximate search.
const CHEAP_VISITS: usize = 100;

/// With fewer queries or points for each row of the sample, checking it would cost more than it saves.
const MIN_ROWS_PER_SAMPLE: usize = 10;

/// A query looks in a small share of the cells only if its row is a small share of the points.
const MIN_POINTS_PER_NEIGHBOR: usize = 50;

#[derive(Clone)]
pub struct Cpu;

/// What is known of one cloud. The sketch and the cells are made when first needed.
pub struct Survey {
    /// The leaves and nodes that a descent visits, as far as that decides anything.
    visits: usize,
    sketch: OnceCell<Box<Sketch>>,
    cells: OnceCell<Box<Cells>>,
    /// Set if the cloud is dedicated to one search.
    choice: Option<Choice>,
}

#[derive(Clone, Copy)]
enum Choice {
    Exact,
    Approximate(Calibration),
}

impl Backend for Cpu {
    type Prepared = Vec<Survey>;

    async fn prepare(&self, clouds: &[Cloud], pacer: &Pacer) -> Result<Vec<Survey>> {
        let mut surveys = memory::with_capacity(clouds.len(), "groups")?;
        for Cloud { frame, tree } in clouds {
            let goal = Goal { metric: frame.metric, k: TRIALS, limit: f32::INFINITY };
            let visits = trial_visits(tree, goal, pacer).await?;
            surveys.push(Survey {
                visits,
                sketch: OnceCell::new(),
                cells: OnceCell::new(),
                choice: None,
            });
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
            survey.choice = Some(Choice::Exact);
            if !suits_approximation(&cloud.pair(&cloud.tree, reach), pacer).await? {
                continue;
            }
            let (points, grouping) = cells::group(&cloud.tree.leaves, pacer).await?;
            // The sketch takes the place of the tree's copy, which only an exact search would miss.
            cloud.tree.leaves.strips = Vec::new();
            let cells = Cells::new(points, grouping, pacer).await?;
            match approximate::calibrate(&cells, &cloud.pair(&cloud.tree, reach), pacer).await? {
                Some(calibration) => {
                    (survey.choice, survey.cells) =
                        (Some(Choice::Approximate(calibration)), Box::new(cells).into());
                }
                None => cloud.tree.leaves = cells.ungroup(pacer).await?,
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
            let choice = match survey.choice {
                Some(choice) => choice,
                None => survey.choose(pairing, pacer).await?,
            };
            if let (Choice::Approximate(calibration), Some(cells)) = (choice, survey.cells.get()) {
                approximate::search(cells, calibration.probes, pairing, out, pacer).await?;
                reports.push(Report { method: Method::Cells, recall: calibration.recall });
                continue;
            }
            reports.push(if survey.suits_flat_scan(pairing, pacer).await? {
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
    /// A small radius can prune where nothing else does, which enough queries make worth a trial.
    async fn suits_flat_scan(&self, pairing: &Pairing<'_>, pacer: &Pacer) -> Result<bool> {
        let most = pairing.points.leaves.count() / FLAT_ADVANTAGE;
        let retry = pairing.goal.limit.is_finite() && pairing.queries.leaves.len >= 8 * TRIALS;
        Ok(self.visits > most
            && (!retry || trial_visits(pairing.points, pairing.goal, pacer).await? > most))
    }

    async fn choose(&self, pairing: &Pairing<'_>, pacer: &Pacer) -> Result<Choice> {
        if !suits_approximation(pairing, pacer).await? {
            return Ok(Choice::Exact);
        }
        let make = async {
            let (points, grouping) = cells::group(&pairing.points.leaves, pacer).await?;
            Cells::new(points, grouping, pacer).await
        };
        let calibration =
            approximate::calibrate(get_or_make(&self.cells, make).await?, pairing, pacer).await?;
        Ok(calibration.map_or(Choice::Exact, Choice::Approximate))
    }
}

async fn suits_approximation(pairing: &Pairing<'_>, pacer: &Pacer) -> Result<bool> {
    let (points, queries) = (pairing.points.leaves.len, pairing.queries.leaves.len);
    let large = approximate::sample_size(pairing)
        .is_some_and(|size| points.min(queries) / MIN_ROWS_PER_SAMPLE >= size)
        && pairing.goal.k <= points / MIN_POINTS_PER_NEIGHBOR;
    let trial = Goal { k: TRIALS, ..pairing.goal };
    Ok(large && trial_visits(pairing.points, trial, pacer).await? > CHEAP_VISITS)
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
async fn trial_visits(tree: &Tree, goal: Goal, pacer: &Pacer) -> Result<usize> {
    let (dims, leaves) = (tree.dims(), tree.leaves.count());
    if dims <= MAX_TREE_DIMS || leaves < TRIALS {
        return Ok(0);
    }
    let mut best = Candidates::new(goal);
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
