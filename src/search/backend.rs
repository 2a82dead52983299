//! What differs between the CPU and a GPU. Validation, frames, trees and the form of rows do not.

use super::cloud::{Cloud, Pairing};
use super::writer::RowWriter;
use super::{Reach, Report};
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

    /// Says that the clouds will serve one search, of their own points. A backend that makes its own
    /// copy of those may then free the trees'.
    fn dedicate(
        &self,
        _prepared: &mut Self::Prepared,
        _clouds: &mut [Cloud],
        _reach: Reach,
        _pacer: &Pacer,
    ) -> impl Future<Output = Result<()>> {
        std::future::ready(Ok(()))
    }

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
