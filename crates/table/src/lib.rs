//! Tables of sensor readings and their Arrow form.
//!
//! One [`Table`] type carries readings, features and results. Its buffers are shared, so cloning and slicing copy
//! no values.
//!
//! ```
//! use subcool_hvac::Role;
//! use subcool_table::{Column, Table};
//!
//! let table = Table::new(vec![Column::time(vec![0, 60_000]), Column::numbers("power", vec![4.2, f64::NAN])])?;
//! let received = Table::from_ipc(table.to_ipc())?;
//! assert_eq!(received.role(Role::Power).map(|power| power[0]), Some(4.2));
//! # Ok::<(), subcool_core::Error>(())
//! ```

mod arrow;
pub mod cells;
mod column;
mod derived;
mod ipc;
mod states;
mod table;
mod texts;

pub use column::{Column, NO_TIME, Numbers, TIME, Times, Values};
pub use table::{MAX_COLUMNS, Table};
pub use texts::Texts;
