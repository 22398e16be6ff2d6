//! Dense networks with ReLU between their layers, their gradients, and RMSprop.

use rand::RngExt;
use subcool_numerics::{Generator, Matrix, add_product, product_into, vectorised};

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// One row for each input.
    pub weights: Matrix<f32>,
    /// One row for each class, which is the same as feeding the layer a one-hot class; or one row for all.
    pub biases: Matrix<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub layers: Vec<Layer>,
}

/// One batch's way through a network. It is reused, so that a step allocates nothing.
#[derive(Debug)]
pub(super) struct Pass {
    pub classes: Vec<usize>,
    /// The input, then each layer's output.
    values: Vec<Matrix<f32>>,
    /// The slope of the loss at each of `values`.
    slopes: Vec<Matrix<f32>>,
}

impl Layer {
    /// With weights uniform within `±gain / √inputs`.
    pub(super) fn random(inputs: usize, outputs: usize, classes: usize, gain: f32, random: &mut Generator) -> Self {
        let bound = gain / (inputs as f32).sqrt();
        let weights = Matrix::from_fn(inputs, outputs, |_, _| random.random_range(-bound..bound));
        Self { weights, biases: Matrix::zeros(classes, outputs) }
    }

    fn bias_row(&self, class: usize) -> usize {
        class.min(self.biases.rows() - 1)
    }
}

impl Pass {
    pub(super) fn new(network: &Network, rows: usize) -> Self {
        let outputs = network.layers.iter().map(|layer| layer.weights.columns());
        let widths = std::iter::once(network.layers[0].weights.rows()).chain(outputs);
        let values: Vec<_> = widths.map(|width| Matrix::zeros(rows, width)).collect();
        Self { classes: vec![0; rows], slopes: values.clone(), values }
    }

    pub(super) fn input(&mut self) -> &mut Matrix<f32> {
        &mut self.values[0]
    }

    pub(super) fn input_slopes(&self) -> &Matrix<f32> {
        &self.slopes[0]
    }

    pub(super) fn output(&self) -> &Matrix<f32> {
        &self.values[self.values.len() - 1]
    }

    /// Adds the leading columns of the input to the output.
    pub(super) fn add_input_to_output(&mut self) {
        let [input, .., output] = &mut self.values[..] else { unreachable!("a network has a layer") };
        for (output, input) in output.iter_rows_mut().zip(input.iter_rows()) {
            output.iter_mut().zip(input).for_each(|(output, input)| *output += input);
        }
    }

    /// Each row's class and output, and the slopes there, which the loss fills in.
    pub(super) fn output_rows(&mut self) -> impl Iterator<Item = (usize, &[f32], &mut [f32])> {
        let last = self.values.len() - 1;
        let rows = self.values[last].iter_rows().zip(self.slopes[last].iter_rows_mut());
        self.classes.iter().zip(rows).map(|(&class, (output, slopes))| (class, output, slopes))
    }
}

impl Network {
    /// A network of the same shape, to hold a figure for each parameter.
    pub(super) fn zeroed(&self) -> Self {
        let mut copy = self.clone();
        copy.parameters().for_each(|values| values.fill(0.0));
        copy
    }

    pub(super) fn parameters(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.layers.iter_mut().flat_map(|layer| [layer.weights.values_mut(), layer.biases.values_mut()])
    }

    pub(super) fn forward(&self, pass: &mut Pass) {
        for (index, layer) in self.layers.iter().enumerate() {
            let (before, after) = pass.values.split_at_mut(index + 1);
            let output = &mut after[0];
            for (row, &class) in output.iter_rows_mut().zip(&pass.classes) {
                row.copy_from_slice(layer.biases.row(layer.bias_row(class)));
            }
            add_product(output.values_mut(), 1.0, before[index].view(), layer.weights.view());
            if index + 1 < self.layers.len() {
                rectify(output.values_mut());
            }
        }
    }

    /// Carries the slopes at the output back, and sets `gradient` to the slope at each parameter.
    pub(super) fn backward_to_parameters(&self, pass: &mut Pass, gradient: &mut Self) {
        self.backward(pass, 1);
        for ((layer, input), slopes) in gradient.layers.iter_mut().zip(&pass.values).zip(&pass.slopes[1..]) {
            product_into(layer.weights.values_mut(), input.view().t(), slopes.view());
            layer.biases.values_mut().fill(0.0);
            for (slopes, &class) in slopes.iter_rows().zip(&pass.classes) {
                let sums = layer.biases.row_mut(layer.bias_row(class));
                sums.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            }
        }
    }

    /// Carries the slopes at the output back to the input.
    pub(super) fn backward_to_input(&self, pass: &mut Pass) {
        self.backward(pass, 0);
    }

    fn backward(&self, pass: &mut Pass, first_layer: usize) {
        for (index, layer) in self.layers.iter().enumerate().skip(first_layer).rev() {
            let (before, after) = pass.slopes.split_at_mut(index + 1);
            let slopes = before[index].values_mut();
            product_into(slopes, after[0].view(), layer.weights.view().t());
            if index > 0 {
                block_inactive(slopes, pass.values[index].values());
            }
        }
    }
}

fn rectify(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value }),
    );
}

fn block_inactive(slopes: &mut [f32], outputs: &[f32]) {
    vectorised(
        #[inline(always)]
        || slopes.iter_mut().zip(outputs).for_each(|(slope, &output)| *slope = if output > 0.0 { *slope } else { 0.0 }),
    );
}

/// A network in training, with RMSprop's state.
#[derive(Debug)]
pub(super) struct Learner {
    pub network: Network,
    pub gradient: Network,
    mean_squares: Network,
}

impl Learner {
    pub(super) fn new(network: Network) -> Self {
        Self { gradient: network.zeroed(), mean_squares: network.zeroed(), network }
    }

    pub(super) fn step(&mut self, rate: f32) {
        /// PyTorch's default for RMSprop.
        const DECAY: f32 = 0.99;
        /// Added to each square, this prevents both a division by zero and slow, subnormal floats.
        const FLOOR: f32 = 1e-16;
        let states = self.gradient.parameters().zip(self.mean_squares.parameters());
        for (parameters, (slopes, mean_squares)) in self.network.parameters().zip(states) {
            vectorised(
                #[inline(always)]
                || {
                    for ((parameter, &slope), mean_square) in parameters.iter_mut().zip(&*slopes).zip(mean_squares) {
                        *mean_square = DECAY * *mean_square + (1.0 - DECAY) * (slope * slope + FLOOR);
                        *parameter -= rate * slope / mean_square.sqrt();
                    }
                },
            );
        }
    }
}
