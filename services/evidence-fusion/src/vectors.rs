//! Worked numbers for the tests.

use serde_json::Value;

pub(crate) fn load() -> Value {
    serde_json::from_str(include_str!("../vectors/evidence.json")).unwrap()
}

pub(crate) fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}
