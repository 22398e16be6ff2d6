use serde::{Serialize, Serializer};

/// Numbers that are written with no more digits than a chart of them can show. NaN is a gap, as is all past the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rounded(pub Vec<f64>);

impl Rounded {
    pub(crate) fn set(&mut self, index: usize, value: f64) {
        if value.is_finite() {
            self.0.resize(self.0.len().max(index + 1), f64::NAN);
            self.0[index] = value;
        }
    }

    pub(crate) fn get(&self, index: usize) -> f64 {
        self.0.get(index).copied().unwrap_or(f64::NAN)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<f64> for Rounded {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Whole(i32),
    Other(f64),
}

impl Serialize for Rounded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finite = || self.0.iter().copied().filter(|value| value.is_finite());
        let (least, most) = (finite().fold(f64::INFINITY, f64::min), finite().fold(f64::NEG_INFINITY, f64::max));
        // The smaller scale, so that one wild value does not flatten the rest.
        let sizes = finite().map(f64::abs).filter(|&size| size > 0.0).map(f64::log10);
        let typical = sizes.clone().sum::<f64>() / sizes.count().max(1) as f64;
        let magnitude = if most > least { typical.min((most - least).log10()) } else { typical };
        let scale = 10f64.powi((3 - magnitude.floor() as i32).clamp(0, 15));
        let shortest = |value: f64| {
            if f64::from(value as i32) == value { Number::Whole(value as i32) } else { Number::Other(value) }
        };
        serializer.collect_seq(self.0.iter().map(|value| shortest((value * scale).round() / scale)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_follows_the_scale_of_the_series() {
        let json = |values: &[f64]| serde_json::to_string(&Rounded(values.to_vec())).unwrap();
        assert_eq!(json(&[21.123_456, f64::NAN, 48.987_654]), "[21.12,null,48.99]");
        assert_eq!(json(&[5_000.012_345_6, 5_000.023_456_7]), "[5000.01235,5000.02346]");
        assert_eq!(json(&[0.0, -0.0]), "[0,0]");
    }
}
