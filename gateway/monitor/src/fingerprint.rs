//! Short hashes that tell whether something has changed since the last run. They are stored, so they never change.

use sha2::{Digest, Sha256};
use subcool_table::Table;

pub(crate) fn fingerprint(text: &str) -> u64 {
    u64::from_le_bytes(*Sha256::digest(text).first_chunk().expect("a SHA-256 has 32 bytes"))
}

/// A wrapping sum over the readings, so that the fingerprints of a series' pieces add up to that of the whole.
pub(crate) fn rows_fingerprint(rows: &Table) -> u64 {
    let Some(times) = rows.time() else { return 0 };
    let cells = rows.sensors().flat_map(|(column, values)| {
        let sensor = fingerprint(&column.name);
        let mix = move |(&time, &value): (&i64, &f64)| {
            let product = u128::from(value.to_bits() ^ sensor) * u128::from(time.cast_unsigned() | 1 << 63);
            if value.is_nan() { 0 } else { (product >> 64) as u64 ^ product as u64 }
        };
        times.iter().zip(values.iter()).map(mix)
    });
    cells.fold(0, u64::wrapping_add)
}
