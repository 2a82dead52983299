//! What differs between the CPU and a GPU. Validation, frames, trees and the form of rows do not.

use super::Report;
use super::cloud::{Cloud, Pairing};
use super::writer::RowWriter;
use crate::error::Result;
use crate::pace::Pacer;

pub trait Backend {
    /// Whatever it keeps about some clouds between searches.
    type Prepared;

    fn prepare(
        &self,
        clouds: &[Cloud],
        pacer: &Pacer,
    ) -> impl Future<Output = Result<Self::Prepared>>;

    /// Writes a row for each query, given a pairing for each cloud, and says what ran on each.
    /// Advances `pacer` by one item a row.
    fn search(
        &self,
        prepared: &Self::Prepared,
        pairings: &[Pairing],
        out: &mut RowWriter,
        pacer: &Pacer,
    ) -> impl Future<Output = Result<Vec<Report>>>;
}
