//! Self-contained HTML reports, which work offline.
//!
//! The caller fills in a [`FleetPage`] or a [`ModelPage`] with plain values and renders it. Any text is safe to pass:
//! it is shown as text.
//!
//! ```
//! use subcool_console::{Figure, ModelPage};
//!
//! let figures = vec![Figure::new("Accuracy", "97.5%", "of the rows were named rightly")];
//! let html = ModelPage { title: "chiller <3".into(), figures, ..ModelPage::default() }.render()?;
//! assert!(html.contains("chiller &lt;3"));
//! # Ok::<(), subcool_core::Error>(())
//! ```

mod fleet;
mod history;
mod model;
mod page;
mod thin;

pub use fleet::{FleetPage, Incident, Reason, Symptom, Unit};
pub use history::{BeliefTrace, Evidence, History, Period, SensorTrace};
pub use model::{Block, Chart, ChartStyle, Confusion, Figure, ModelPage, Section, Series, TextTable};
pub use thin::{Buckets, Rounded, peaks};
