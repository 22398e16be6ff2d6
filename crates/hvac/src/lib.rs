//! The model of a vapour-compression machine: its points, modes, kinds and refrigerants.
//!
//! ```
//! use subcool_hvac::{Part, Point, Role};
//!
//! let point: Point = "circuit_b_subcooling".parse()?;
//! assert_eq!((point.role, point.role.part()), (Role::Subcooling, Part::Response));
//! # Ok::<(), strum::ParseError>(())
//! ```

mod derivation;
mod equipment;
mod mode;
mod point;
mod quantity;
mod refrigerant;
mod role;
mod running;

pub use derivation::{Derivation, WATER_HEAT};
pub use equipment::{Equipment, EquipmentKind, Metering};
pub use mode::Mode;
pub use point::{Circuit, Point, unit_of_measure};
pub use quantity::{Quantity, is_error_code};
pub use refrigerant::{Refrigerant, Saturation};
pub use role::{Part, Role};
pub use running::{EQUALISED, RunSign};
