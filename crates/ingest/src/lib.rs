//! Reads trend exports as building systems write them.
