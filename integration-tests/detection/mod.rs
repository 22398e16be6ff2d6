//! Baselines, detection, incidents and streams.
