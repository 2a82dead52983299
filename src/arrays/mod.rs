//! The kernels of `nhood/arrays`.
