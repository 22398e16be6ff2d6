//! Generated rows and maps.
