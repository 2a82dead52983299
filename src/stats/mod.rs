//! The kernels of `nhood/stats`.
