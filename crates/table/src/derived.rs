//! Columns that follow from others.

use subcool_hvac::{Derivation, Point, Saturation};

use crate::{Column, Numbers, Table};

impl Table {
    /// Adds those of the `wanted` columns that the table lacks but that follow from its points.
    ///
    /// Nothing follows from a pressure unless the refrigerant is known.
    #[must_use]
    pub fn with_derived(&self, wanted: &[String]) -> Self {
        let is_wanted = |column: &Column| self.column(&column.name).is_none() && wanted.contains(&column.name);
        if wanted.iter().all(|name| self.column(name).is_some()) {
            return self.clone();
        }
        let mut known: Vec<(Point, Numbers)> = self.points().map(|(point, values)| (point, values.clone())).collect();
        let measured: Vec<Point> = known.iter().map(|(point, _)| *point).collect();
        for derivation in Derivation::all(&measured, self.equipment().refrigerant.map(Saturation::of)) {
            let [first, second] = derivation
                .inputs
                .map(|input| &known.iter().find(|(point, _)| *point == input).expect("inputs come first").1);
            let values = first.iter().zip(second).map(|(&first, &second)| derivation.apply(first, second)).collect();
            known.push((derivation.point, values));
        }
        let derived = known.into_iter().map(|(point, values)| Column::numbers(point.to_string(), values));
        self.derive(self.columns().iter().cloned().chain(derived.filter(is_wanted)))
    }
}
