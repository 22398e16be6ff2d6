//! Limits on input, each well above what real exports need.

/// The size of one file, before and after decompression.
pub(crate) const FILE_BYTES: u64 = 16 << 30;

/// A workbook is unpacked whole.
pub(crate) const WORKBOOK_BYTES: u64 = 1 << 30;

/// Readings compress some tens of times, and a column of zeros some hundreds.
pub(crate) const EXPANSION: u64 = 500;

/// Any file may expand to this size, whatever its own.
pub(crate) const FREE_EXPANSION_BYTES: u64 = 64 << 20;

pub(crate) const COLUMNS: usize = 4096;

pub(crate) const TICKETS: usize = 1_000_000;

pub(crate) const CELL_BYTES: usize = 64 << 10;

pub(crate) const LINE_BYTES: usize = 1 << 20;

/// The cells held in memory at once, at 8 bytes each.
pub(crate) const CELLS: usize = 1 << 29;

/// How far a file of `size` bytes may expand.
pub(crate) fn expanded_bytes(size: u64) -> u64 {
    size.saturating_mul(EXPANSION).clamp(FREE_EXPANSION_BYTES, FILE_BYTES)
}

/// Fails if `found` of `what` are more than `limit`.
pub(crate) fn check<T: PartialOrd + std::fmt::Display>(found: T, limit: T, what: &str) -> subcool_core::Result<()> {
    if found > limit {
        return Err(subcool_core::Error::invalid(format!("the input is past the limit of {limit} {what}")));
    }
    Ok(())
}
