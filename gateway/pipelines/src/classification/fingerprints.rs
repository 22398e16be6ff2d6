//! Recognises the rows that a model was trained on.

use subcool_core::Result;
use subcool_proto::StoredFingerprints;
use subcool_table::Table;

/// FNV-1a's offset basis and prime. The hashes are stored, so they cannot be the standard library's, which may change.
const FNV: (u64, u64) = (0xcbf2_9ce4_8422_2325, 0x0100_0000_01b3);

/// One for each row. Single precision makes them the same whichever format the readings were saved in.
fn of_rows(readings: &Table, sensors: &[String]) -> Result<Vec<u64>> {
    let mut hashes = vec![FNV.0; readings.rows()];
    for sensor in sensors {
        for (hash, &value) in hashes.iter_mut().zip(readings.numbers(sensor)?) {
            let bytes = (value as f32).to_le_bytes().into_iter();
            *hash = bytes.fold(*hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV.1));
        }
    }
    Ok(hashes)
}

/// Of the rows that a model was trained on, where it reads the `chosen` sensors.
pub(super) fn stored(readings: &Table, chosen: &[String]) -> Result<StoredFingerprints> {
    let sensors: Vec<String> = readings.sensors().map(|(column, _)| column.name.clone()).collect();
    let mut hashes = [of_rows(readings, &sensors)?, of_rows(readings, chosen)?].concat();
    hashes.sort_unstable();
    hashes.dedup();
    Ok(StoredFingerprints { hashes, sensors })
}

/// For each row, whether it is not among the `known`.
pub(super) fn are_new(readings: &Table, known: &StoredFingerprints, chosen: &[String]) -> Vec<bool> {
    match of_rows(readings, &known.sensors).or_else(|_| of_rows(readings, chosen)) {
        Ok(hashes) => hashes.iter().map(|hash| known.hashes.binary_search(hash).is_err()).collect(),
        // Rows with other sensors are another machine's.
        Err(_) => vec![true; readings.rows()],
    }
}
