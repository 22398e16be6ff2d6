//! Writes tables as CSV, Parquet or JSON.
