//! Refrigerants and their properties.

mod curve;
mod saturation;

pub use saturation::Saturation;
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Hash, VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum Refrigerant {
    #[strum(to_string = "R-134a", serialize = "R134a")]
    R134a,
    #[strum(to_string = "R-410A", serialize = "R410A")]
    R410A,
    #[strum(to_string = "R-32", serialize = "R32")]
    R32,
    #[strum(to_string = "R-22", serialize = "R22")]
    R22,
    #[strum(to_string = "R-407C", serialize = "R407C")]
    R407C,
    #[strum(to_string = "R-454B", serialize = "R454B")]
    R454B,
    #[strum(to_string = "R-1234ze(E)", serialize = "R1234ze(E)", serialize = "R-1234ze", serialize = "R1234ze")]
    R1234zeE,
    #[strum(to_string = "R-513A", serialize = "R513A")]
    R513A,
}
