//! Bindings for `js/stats/`.
