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
//! 1. `format` turns bytes into a `Grid` of cells. `meaning` says what each header measures, with the help of
//!    `spelling`, and `layout` what each column is for.
//! 2. `time` turns timestamps into instants, and `file_reader` splits the rows by unit and point into frames.
//! 3. `naming` and `machines` say which frames are one unit, and `assembly` makes a table of them: `sensor` converts
//!    the cells, `align` and `hold` put them on one rising time axis, and `plausibility` checks the mapping.

mod align;
mod assembly;
mod chunks;
mod content;
mod draft;
mod file_reader;
mod files;
mod finding;
mod format;
mod frame;
mod grid;
mod held;
mod hold;
mod keys;
mod layout;
mod limits;
mod look;
mod machines;
mod meaning;
mod naming;
mod options;
mod plausibility;
mod profile;
mod reader;
mod readings;
mod report;
mod rules;
mod samples;
mod sensor;
mod spelling;
mod strays;
mod tickets;
mod time;
mod zone;

pub use chunks::Chunks;
pub use files::InputFile;
pub use finding::{find_files, find_objects};
pub use held::Held;
pub use hold::LONGEST_HOLD;
pub use options::{DateOrder, DecimalMark, ReadOptions, parse_duration};
pub use plausibility::check_readings;
pub use profile::Profile;
pub use reader::Reader;
pub use readings::{Readings, UnitReadings, stack};
pub use report::{Report, SensorReport, is_empty_input, span};
pub use samples::{Sample, Samples};
pub use spelling::UsUnit;
pub use tickets::{TicketLabels, Tickets};
pub use zone::Zone;
