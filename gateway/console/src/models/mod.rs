//! The pages of classifiers, generators and maps.

mod classification;
mod exploration;
mod layout;

pub use classification::{evaluation, selection, training};
pub use exploration::{augmentation, embedding};
