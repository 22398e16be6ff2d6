//! Dense linear algebra and statistics shared by the services.
//!
//! Nothing here starts a thread, so a result never depends on how many there are: callers split rows into blocks.
//! Shapes that do not fit are a bug in the caller, and panic.
//!
//! ```
//! use subcool_numerics::{Matrix, Standardiser, squared_distances};
//!
//! let rows = Matrix::from_columns(&[[10.0, 30.0], [0.1, 0.3]]);
//! let scaled = Standardiser::fit(&rows).apply(&rows);
//! assert!((squared_distances(&scaled, &scaled)[(0, 1)] - 8.0).abs() < 1e-12);
//! ```

mod checks;
mod counting;
mod distance;
mod exp;
mod matrix;
mod neighbours;
mod product;
mod random;
mod scaling;
mod simd;
mod solve;

pub use checks::{complete_rows, setting};
pub use counting::count;
pub use distance::{Points, squared_distance, squared_distances};
pub use exp::{exp_f32, exp_m1_f32, exp_scaled};
pub use matrix::Matrix;
pub use neighbours::{Neighbour, NeighbourSearch};
pub use product::{Real, View, add_product, add_scaled, dot, product, product_into};
pub use random::{Generator, seeded};
pub use scaling::{Standardiser, Whitener, class_means, column_means, covariance, within_class_covariance};
pub use simd::vectorised;
pub use solve::{Eigen, ridge, solve_positive_definite, symmetric_eigen};
