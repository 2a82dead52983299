//! Per-cell features, and copying their rows into a batch.

use ndarray::Array2;

use super::copy::copy_rows;
use crate::error::Result;
use crate::input::{Input, Selection};
use crate::matrix::{Csr, Labels, NONE, SparseInput, read_dense};
use crate::pace::Pacer;

/// Rows gathered together: few enough that what one loop brings into cache is there for the next.
const STAGE: usize = 256;

/// Applied once, when the field is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transform {
    Identity,
    Log1p,
}

pub enum Field {
    /// In standard (row-major) layout.
    Dense(Array2<f32>),
    /// No row repeats a column.
    Sparse(Csr),
    /// One-hot.
    Labels(Labels),
}

impl Field {
    pub async fn dense(
        input: &Input,
        columns: Option<&[u32]>,
        transform: Transform,
        pacer: &Pacer,
    ) -> Result<Self> {
        let columns = Selection::listed_or_all(columns, input.columns);
        Ok(Self::Dense(match transform {
            Transform::Identity => read_dense(input, &columns, |value| value as f32, pacer).await?,
            Transform::Log1p => read_dense(input, &columns, log1p, pacer).await?,
        }))
    }

    pub async fn sparse(
        input: &SparseInput,
        columns: Option<&[u32]>,
        transform: Transform,
        pacer: &Pacer,
    ) -> Result<Self> {
        let mut matrix = Csr::read(input, columns, pacer).await?;
        matrix.sum_repeats(&input.name, pacer).await?;
        if transform == Transform::Log1p {
            for value in &mut matrix.data {
                *value = log1p(f64::from(*value));
                pacer.spend(16).await;
            }
        }
        Ok(Self::Sparse(matrix))
    }

    /// F, the values in a row.
    pub fn width(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.ncols(),
            Self::Sparse(matrix) => matrix.columns,
            Self::Labels(labels) => labels.categories,
        }
    }

    /// Writes the row of each id to the start of `out`, and zeros for [`NONE`].
    pub(super) fn gather(&self, ids: &[u32], out: &mut [f32]) {
        let width = self.width();
        if width == 0 {
            return;
        }
        for (ids, out) in
            ids.chunks(STAGE).zip(out[..ids.len() * width].chunks_mut(STAGE.saturating_mul(width)))
        {
            match self {
                Self::Dense(matrix) => {
                    copy_rows(matrix.as_slice().expect("standard layout"), width, ids, out)
                }
                Self::Sparse(matrix) => scatter_rows(matrix, ids, out),
                Self::Labels(labels) => mark_codes(labels, ids, out),
            }
        }
    }
}

fn log1p(value: f64) -> f32 {
    value.ln_1p() as f32
}

#[inline(never)]
fn scatter_rows(matrix: &Csr, ids: &[u32], out: &mut [f32]) {
    out.fill(0.0);
    for (&id, to) in
        ids.iter().zip(out.chunks_exact_mut(matrix.columns)).filter(|(id, _)| **id != NONE)
    {
        let range = matrix.row(id as usize);
        for (&column, &value) in matrix.indices[range.clone()].iter().zip(&matrix.data[range]) {
            to[column as usize] = value;
        }
    }
}

fn mark_codes(labels: &Labels, ids: &[u32], out: &mut [f32]) {
    out.fill(0.0);
    for (&id, to) in ids.iter().zip(out.chunks_exact_mut(labels.categories)) {
        // `NONE`, as an id or as a code, is past the end.
        if let Some(slot) =
            labels.codes.get(id as usize).and_then(|&code| to.get_mut(code as usize))
        {
            *slot = 1.0;
        }
    }
}
