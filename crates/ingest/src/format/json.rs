//! JSON Lines, and arrays of objects.

use std::io::BufReader;

use serde_json::{Deserializer, Map, Value};
use subcool_core::{Error, Result};

use crate::content::{Content, Spool};
use crate::limits;

/// An array is parsed whole, unlike lines.
const ARRAY_BYTES: u64 = 256 << 20;

pub(super) fn starts(head: &[u8]) -> bool {
    let head = without_mark(head);
    head.strip_prefix(b"[")
        .unwrap_or(head)
        .trim_ascii_start()
        .strip_prefix(b"{")
        .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
}

fn without_mark(head: &[u8]) -> &[u8] {
    head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start()
}

/// A table with a column for each key that any object has.
pub(super) fn to_csv(content: &Content, limit: u64) -> Result<Content> {
    if without_mark(&content.head(64)?).starts_with(b"[") {
        limits::check(content.size()?, ARRAY_BYTES, "bytes in a JSON array; JSON Lines may be larger")?;
    }
    let mut keys = Map::new();
    for_each_object(content, |object| {
        keys.extend(object.into_iter().map(|(key, _)| (key, Value::Null)));
        limits::check(keys.len(), limits::COLUMNS, "columns")
    })?;
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Spool::new(limit));
    writer.write_record(keys.keys()).map_err(Error::invalid)?;
    for_each_object(content, |mut object| {
        let cell = |key| match object.get_mut(key).map(Value::take) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text,
            Some(other) => other.to_string(),
        };
        writer.write_record(keys.keys().map(cell)).map_err(Error::invalid)
    })?;
    writer.into_inner().map_err(Error::invalid)?.finish()
}

fn for_each_object(content: &Content, mut visit: impl FnMut(Map<String, Value>) -> Result<()>) -> Result<()> {
    let text = content.text_reader()?;
    for value in Deserializer::from_reader(BufReader::new(text)).into_iter() {
        let rows = match value.map_err(|error| Error::invalid(format!("the JSON is not valid: {error}")))? {
            Value::Array(rows) => rows,
            row => vec![row],
        };
        for row in rows {
            let Value::Object(object) = row else { return Err(Error::invalid("each row of JSON must be an object")) };
            visit(object)?;
        }
    }
    Ok(())
}
