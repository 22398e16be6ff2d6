/// A function sampled at evenly spaced points, so that a lookup needs no search.
#[derive(Debug)]
pub(crate) struct Curve {
    first: f64,
    nodes_per_unit: f64,
    values: Vec<f64>,
}

impl Curve {
    /// `values` run from `first` to `last`, both included.
    pub(crate) fn new(first: f64, last: f64, values: Vec<f64>) -> Self {
        Self { first, nodes_per_unit: (values.len() - 1) as f64 / (last - first), values }
    }

    /// Resamples the line through the points (`xs`, `ys`), where `xs` rise, at `nodes` even steps.
    pub(crate) fn through(xs: &[f64], ys: &[f64], nodes: usize) -> Self {
        let (first, last) = (xs[0], xs[xs.len() - 1]);
        let value = |node: usize| {
            let x = first + (last - first) * node as f64 / (nodes - 1) as f64;
            let right = xs.partition_point(|&known| known < x).clamp(1, xs.len() - 1);
            let share = (x - xs[right - 1]) / (xs[right] - xs[right - 1]);
            ys[right - 1] + share * (ys[right] - ys[right - 1])
        };
        Self::new(first, last, (0..nodes).map(value).collect())
    }

    /// Interpolates linearly. NaN outside the sampled range.
    #[inline]
    pub(crate) fn at(&self, x: f64) -> f64 {
        /// Rounding may put the last node a hair past the end.
        const SLACK: f64 = 1e-9;
        let position = (x - self.first) * self.nodes_per_unit;
        let last = self.values.len() as i32 - 1;
        if !(0.0..=f64::from(last) + SLACK).contains(&position) {
            return f64::NAN;
        }
        let node = (position as i32).min(last - 1);
        let (left, right) = (self.values[node as usize], self.values[node as usize + 1]);
        left + (position - f64::from(node)) * (right - left)
    }
}
