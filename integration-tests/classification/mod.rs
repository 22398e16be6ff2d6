//! Training, diagnosis, evaluation and feature selection.
