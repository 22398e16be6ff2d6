//! Measures of how well rows were diagnosed.

use subcool_numerics::Matrix;

const CONFIDENCE_BANDS: usize = 10;

/// A row for each true class, and a column for each diagnosis, of which the last is `unknown`.
pub(crate) struct Confusion {
    pub counts: Matrix<u64>,
    healthy: Option<usize>,
    /// For each band of confidence, its rows, and the sum of their confidences less the number named rightly.
    bands: [(u64, f64); CONFIDENCE_BANDS],
}

impl Confusion {
    pub(crate) fn new(classes: usize, healthy: Option<usize>) -> Self {
        Self { counts: Matrix::zeros(classes, classes + 1), healthy, bands: Default::default() }
    }

    /// `named` is `None` for `unknown`.
    pub(crate) fn add(&mut self, class: usize, named: Option<usize>, confidence: f64) {
        let unknown = self.counts.rows();
        self.counts[(class, named.unwrap_or(unknown))] += 1;
        if (0.0..=1.0).contains(&confidence) {
            let band = &mut self.bands[((confidence * CONFIDENCE_BANDS as f64) as usize).min(CONFIDENCE_BANDS - 1)];
            *band = (band.0 + 1, band.1 + confidence - f64::from(named == Some(class)));
        }
    }

    pub(crate) fn accuracy(&self) -> Option<f64> {
        self.share(|_, _| true, |class, named| class == named)
    }

    pub(crate) fn recall(&self, of: usize) -> Option<f64> {
        self.share(|class, _| class == of, |_, named| named == of)
    }

    pub(crate) fn precision(&self, of: usize) -> Option<f64> {
        self.share(|_, named| named == of, |class, _| class == of)
    }

    pub(crate) fn mean_recall(&self) -> f64 {
        let recalls: Vec<f64> = (0..self.counts.rows()).filter_map(|class| self.recall(class)).collect();
        recalls.iter().sum::<f64>() / recalls.len().max(1) as f64
    }

    pub(crate) fn false_alarms(&self) -> Option<f64> {
        let healthy = self.healthy?;
        self.share(|class, _| class == healthy, |_, named| named != healthy)
    }

    pub(crate) fn misses(&self) -> Option<f64> {
        let healthy = self.healthy?;
        self.share(|class, _| class != healthy, |_, named| named == healthy)
    }

    pub(crate) fn misdiagnoses(&self) -> Option<f64> {
        let is_fault = |class| Some(class) != self.healthy && class < self.counts.rows();
        self.share(|class, _| is_fault(class), |class, named| is_fault(named) && named != class)
    }

    pub(crate) fn unknown(&self) -> Option<f64> {
        self.share(|_, _| true, |_, named| named == self.counts.rows())
    }

    /// The expected calibration error.
    pub(crate) fn calibration_error(&self) -> f64 {
        let rows: u64 = self.bands.iter().map(|(rows, _)| rows).sum();
        self.bands.iter().map(|(_, excess)| excess.abs()).sum::<f64>() / rows.max(1) as f64
    }

    /// Of the rows in the cells for which `among` holds, the share for which `counted` does too.
    fn share(&self, among: impl Fn(usize, usize) -> bool, counted: impl Fn(usize, usize) -> bool) -> Option<f64> {
        let (mut part, mut whole) = (0, 0);
        for (class, counts) in self.counts.iter_rows().enumerate() {
            for (named, &count) in counts.iter().enumerate().filter(|(named, _)| among(class, *named)) {
                whole += count;
                part += if counted(class, named) { count } else { 0 };
            }
        }
        (whole > 0).then(|| part as f64 / whole as f64)
    }
}
