//! Simulated air conditioners, heat pumps, VRF systems and chillers, for demonstrations and tests.
//!
//! A [`Unit`] is one machine, and a [`Fleet`] is a mix of them that can be written to a folder. A fault changes a
//! physical property of the machine, and the readings follow from a vapour-compression cycle.
//!
//! ```
//! use subcool_core::DAY;
//! use subcool_hvac::{EquipmentKind, Role};
//! use subcool_simulator::{Defect, Fault, START, Unit};
//!
//! let leak = Fault::new(Defect::Charge(0.7), START + 2 * DAY).over(DAY);
//! let unit = Unit { length: 4 * DAY, faults: vec![leak], ..Unit::new(EquipmentKind::Vrf, 7) };
//! let readings = unit.simulate()?;
//! assert_eq!(readings.role(Role::SuctionPressure).map(|it| it.len()), Some(4 * 24 * 60));
//! # Ok::<(), subcool_core::Error>(())
//! ```

mod circuit;
mod controls;
mod cycle;
mod design;
mod fault;
mod fleet;
mod folder;
mod in_service;
mod moment;
mod parts;
mod plant;
mod random;
mod sensors;
mod simulating;
mod site;
mod unit;
mod variant;
mod wear;

pub use fault::{Defect, Fault};
pub use fleet::{Fleet, Member};
pub use folder::{Layout, MANIFEST, TRUTH};
pub use unit::{START, Unit};
pub use variant::Variant;
