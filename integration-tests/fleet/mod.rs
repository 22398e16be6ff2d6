//! Fleet runs.
