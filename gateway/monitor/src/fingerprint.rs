//! Short hashes that tell whether something has changed since the last run. They are stored, so they never change.

use std::hint::select_unpredictable;

use sha2::{Digest, Sha256};
use subcool_ingest::InputFile;
use subcool_table::Table;

pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(*Sha256::digest(bytes).first_chunk().expect("a SHA-256 has 32 bytes"))
}

pub(crate) fn fingerprint(text: &str) -> u64 {
    checksum(text.as_bytes())
}

pub(crate) fn file_fingerprint(file: &InputFile) -> u64 {
    fingerprint(&format!("{} {} {}", file.name, file.size, file.modified))
}

/// A wrapping sum over the readings, so that neither the order of the columns nor an empty one changes it.
pub(crate) fn rows_fingerprint(rows: &Table) -> u64 {
    let Some(times) = rows.time() else { return 0 };
    let of_sensor = |(column, values): (&subcool_table::Column, &subcool_table::Numbers)| {
        let sensor = column.name.bytes().fold(0_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
        let mix = |(&time, &value): (&i64, &f64)| {
            let product = u128::from(value.to_bits() ^ sensor) * u128::from(time.cast_unsigned() | 1 << 63);
            select_unpredictable(value.is_nan(), 0, (product >> 64) as u64 ^ product as u64)
        };
        times.iter().zip(values.iter()).map(mix).fold(0, u64::wrapping_add)
    };
    rows.sensors().map(of_sensor).fold(0, u64::wrapping_add)
}

/// A column's name is hashed for every day of every unit, which is too often for SHA-256.
const FNV_PRIME: u64 = 0x100_0000_01b3;
