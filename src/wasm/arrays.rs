//! Bindings for `js/arrays/`.
