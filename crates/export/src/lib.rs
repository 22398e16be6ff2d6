//! Writes tables as CSV, Parquet or JSON.
//!
//! ```
//! use subcool_export::{Format, encode};
//! use subcool_table::{Column, Table};
//!
//! let table = Table::new(vec![Column::time(vec![0]), Column::numbers("power", vec![4.0])])?;
//! assert_eq!(encode(Format::Csv, &table)?, b"time,power\n1970-01-01T00:00:00Z,4\n");
//! # Ok::<(), subcool_core::Error>(())
//! ```

mod encoder;
mod file;
mod text;

pub use encoder::{Format, encode};
pub use file::{TableWriter, write, write_file};
