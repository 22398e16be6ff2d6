//! Reads trend exports as building systems write them.
//!
//! ```
//! use subcool_hvac::Role;
//! use subcool_ingest::{InputFile, Reader};
//!
//! let export = "Trend report\nTime;Suction Temp (°F)\n13.07.2026 08:00;50,0\n13.07.2026 08:05;No Data\n";
//! let readings = Reader::default().read(&[InputFile::in_memory("rtu-7.csv", export)])?;
//! let unit = &readings.series[0];
//! assert_eq!(unit.name, "rtu-7");
//! assert_eq!(unit.table.role(Role::SuctionTemp).map(|readings| readings[0]), Some(10.0));
//! # Ok::<(), subcool_core::Error>(())
//! ```
//!
//! Every file takes the same path:
//!
//! 1. `format` turns bytes into a `Grid` of cells, and `layout` says what each column is for.
//! 2. `time` turns timestamps into instants, and `file_reader` splits the rows by unit and point.
//! 3. `sensor` gives each column its role, and converts its cells to the product's units.
//! 4. `align` puts a unit's sensors on one rising time axis, and `plausibility` checks the mapping.

mod align;
mod chunks;
mod content;
mod draft;
mod file_reader;
mod files;
mod format;
mod frame;
mod grid;
mod hold;
mod key_columns;
mod layout;
mod limits;
mod naming;
mod options;
mod plausibility;
mod profile;
mod reader;
mod readings;
mod report;
mod sensor;
mod series;
mod time;
mod vocabulary;

pub use chunks::Chunks;
pub use files::{InputFile, find_files, find_objects};
pub use options::{DateOrder, DecimalMark, ReadOptions, parse_duration, parse_timezone};
pub use profile::Profile;
pub use reader::Reader;
pub use readings::{Readings, Series, stack};
pub use report::{Report, SensorReport, span};
pub use sensor::UsUnit;
