//! Saturation properties of common refrigerants.
