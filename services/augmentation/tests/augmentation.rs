#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use subcool_core::{ErrorKind, Progress, Result};
use subcool_numerics::{Matrix, Standardiser, column_means, covariance, seeded};
use subcool_proto::augmentation_service_client::AugmentationServiceClient;
use subcool_proto::{
    FitGeneratorRequest, FitGeneratorResponse, GeneratorMethod, GeneratorSettings, SampleGeneratorRequest,
};
use subcool_runtime::{Channel, Context, Pool, call_job};
use subcool_store::Store;
use subcool_table::{Column, Table};
use tonic::service::RoutesBuilder;

const LABELS: [&str; 3] = ["fouling", "leak", "normal"];

struct Service {
    client: AugmentationServiceClient<Channel>,
    store: Store,
}

impl Service {
    fn start() -> Self {
        let (mut routes, store) = (RoutesBuilder::default(), Store::in_memory());
        subcool_augmentation::add_routes(&mut routes, &Context { store: store.clone(), pool: Pool::default() });
        Self { client: AugmentationServiceClient::new(Channel::in_memory(routes.routes())), store }
    }

    async fn fit(&mut self, settings: GeneratorSettings, rows: &Table) -> Result<(FitGeneratorResponse, Table)> {
        let request = FitGeneratorRequest { settings: Some(settings), store: true, ..Default::default() };
        call_job(request, rows, &Progress::default(), |upload| self.client.fit_generator(upload)).await
    }

    async fn sample(&mut self, artifact: &str, seed: u64) -> Table {
        let request = SampleGeneratorRequest { artifact: artifact.into(), rows_per_class: 600, seed };
        let (no_rows, progress) = (Table::default(), Progress::default());
        call_job(request, &no_rows, &progress, |upload| self.client.sample_generator(upload)).await.unwrap().1
    }

    async fn is_empty(&self) -> bool {
        self.store.list(&"artifacts".into()).await.unwrap().is_empty()
    }
}

fn settings(method: GeneratorMethod, iterations: u32) -> GeneratorSettings {
    let label_column = "label".into();
    GeneratorSettings { method: method.into(), iterations, label_column, rows_per_class: 600, ..Default::default() }
}

/// Row r has the label r % 3.
fn table(rows: &Matrix) -> Table {
    let sensor = |column| Column::numbers(format!("s{column}"), rows.column(column).collect::<Vec<_>>());
    let labels = Column::texts("label", (0..rows.rows()).map(|row| Some(LABELS[row % 3])).collect());
    Table::new((0..rows.columns()).map(sensor).chain([labels]).collect()).unwrap()
}

/// A load, a sensor that reads twice the load plus the fault's effect, a copy of the load, and a constant.
///
/// Fouling adds 4 and is seen at high loads only. A leak subtracts 2, and is seen at a low and a high load.
fn machine() -> Table {
    let mut random = seeded(1, 0);
    let mut rows = Matrix::zeros(180, 4);
    for (index, row) in rows.iter_rows_mut().enumerate() {
        let leaking = if index % 2 == 0 { 10.0..20.0 } else { 80.0..90.0 };
        let (loads, effect) = [(60.0..90.0, 4.0), (leaking, -2.0), (10.0..90.0, 0.0)][index % 3].clone();
        let load = random.random_range(loads);
        row.copy_from_slice(&[load, 2.0 * load + effect + random.random_range(-0.2..0.2), load, 7.0]);
    }
    table(&rows)
}

fn readings(table: &Table) -> Matrix {
    Matrix::from_columns(&table.sensors().map(|(_, values)| values).collect::<Vec<_>>())
}

fn effect(row: &[f64]) -> f64 {
    row[1] - 2.0 * row[0]
}

#[tokio::test]
async fn clcgan_keeps_each_faults_spread_and_the_relations_between_sensors() {
    let (fit, rows) = Service::start().fit(settings(GeneratorMethod::Unspecified, 2000), &machine()).await.unwrap();
    assert!(rows.texts("origin").unwrap().iter().all(|origin| origin == Some("generated")));
    assert!(rows.texts("label").unwrap().iter().eq([Some("fouling"); 600].into_iter().chain([Some("leak"); 600])));
    let [fouling, leak] = [0..600, 600..1200].map(|range| readings(&rows.slice(range)));
    for (rows, expected) in [(&fouling, 4.0), (&leak, -2.0)] {
        assert!(rows.iter_rows().all(|row| (effect(row) - expected).abs() < 1.0));
        assert!(rows.iter_rows().all(|row| (row[0] - row[2]).abs() < 1e-6 && row[3] == 7.0));
    }
    approx::assert_abs_diff_eq!(column_means(&fouling)[0], 75.0, epsilon = 5.0);

    let report = fit.report.unwrap();
    assert_eq!((report.method(), report.losses.last().unwrap().iteration), (GeneratorMethod::Clcgan, 2000));
    assert!(report.classes.iter().all(|class| (0.7..1.4).contains(&class.spread_ratio) && class.real_rows == 60));
}

#[tokio::test]
async fn a_short_training_leaves_each_fault_at_its_real_mean() {
    let mut random = seeded(2, 0);
    let real = Matrix::from_fn(150, 32, |_, _| random.random_range(-1.0..1.0));
    let (_, rows) = Service::start().fit(settings(GeneratorMethod::Clcgan, 150), &table(&real)).await.unwrap();
    let fouling = column_means(&real.take_rows(&(0..150).step_by(3).collect::<Vec<_>>()));
    approx::assert_abs_diff_eq!(column_means(&readings(&rows.slice(0..600)))[..], fouling[..], epsilon = 0.12);
}

#[tokio::test]
async fn training_learns_a_bend_that_no_gaussian_has() {
    let loads: Vec<_> = (0..150).map(|row| f64::from(row) / 75.0 - 1.0).collect();
    let parabola = table(&Matrix::from_columns(&[loads.clone(), loads.iter().map(|load| load * load).collect()]));
    for (iterations, expected) in [(1, -0.2..0.2), (2000, 0.6..1.0)] {
        let (_, rows) = Service::start().fit(settings(GeneratorMethod::Clcgan, iterations), &parabola).await.unwrap();
        let rows = readings(&rows);
        let pairs = Matrix::from_fn(rows.rows(), 2, |row, column| rows[(row, column)].powi(2 - column as i32));
        let correlation = covariance(&Standardiser::fit(&pairs).apply(&pairs))[(0, 1)];
        assert!(expected.contains(&correlation), "{correlation} after {iterations} iterations");
    }
}

#[tokio::test]
async fn a_stored_generator_repeats_its_rows_and_every_variant_differs() {
    use GeneratorMethod::*;
    let (mut service, mut seen) = (Service::start(), Vec::new());
    for method in [Clcgan, FixedCentre, PlainGan, Severities, PairedSeverities] {
        let (fit, rows) = service.fit(settings(method, 20), &machine()).await.unwrap();
        assert_eq!(service.sample(&fit.artifact, 0).await, rows);
        assert_ne!(service.sample(&fit.artifact, 1).await, rows);
        assert_eq!(service.fit(settings(method, 20), &machine()).await.unwrap().0.artifact, fit.artifact);
        assert!(!seen.contains(&rows));
        seen.push(rows);
    }
}

#[tokio::test]
async fn severities_scale_the_residual_and_not_the_conditions_that_a_fault_was_seen_at() {
    let machine = machine().take(&std::iter::once(Table::NO_ROW).chain(0..180).collect::<Vec<_>>());
    let settings = GeneratorSettings { drivers: vec!["s0".into()], ..settings(GeneratorMethod::Severities, 0) };
    let (fit, rows) = Service::start().fit(settings, &machine).await.unwrap();
    let sources = machine.take(&fit.source_rows.iter().map(|&row| row as usize).collect::<Vec<_>>());
    assert!(sources.texts("label").unwrap().iter().all(|label| label == Some("normal")));
    assert_eq!(sources.numbers("s0").unwrap(), rows.numbers("s0").unwrap());

    let (rows, sources) = (readings(&rows), readings(&sources));
    let added = (0..600).map(|row| effect(rows.row(row)) - effect(sources.row(row)));
    approx::assert_abs_diff_eq!(added.clone().fold(f64::MAX, f64::min), 0.3 * 4.0, epsilon = 0.1);
    approx::assert_abs_diff_eq!(added.fold(f64::MIN, f64::max), 1.3 * 4.0, epsilon = 0.1);
}

#[tokio::test]
async fn paired_severities_start_from_the_healthy_row_at_the_same_conditions() {
    let loads = [10.0, 90.0, 90.0, 90.0, 90.0, 10.0];
    let rows = table(&Matrix::from_columns(&[loads, [101.0, 190.0, 200.0, 210.0, 190.0, 100.0]]));
    let settings = GeneratorSettings { drivers: vec!["s0".into()], ..settings(GeneratorMethod::PairedSeverities, 0) };
    let (fit, rows) = Service::start().fit(settings, &rows).await.unwrap();
    for (index, (row, source)) in readings(&rows).iter_rows().zip(fit.source_rows).enumerate() {
        let expected = match (index < 600, source) {
            (true, 5) => 100.3..101.3,
            (true, _) => 203.0..213.0,
            (false, _) => 187.0..197.0,
        };
        assert!(row[0] == loads[source as usize] && expected.contains(&row[1]), "{row:?} from {source}");
    }
}

#[tokio::test]
async fn the_real_rows_measures_match_a_worked_example() {
    // Fouling reads 0, 1 and 9, and a leak 10, 12 and 14; with the healthy rows the deviation is √(178 / 9).
    let rows = table(&Matrix::from_columns(&[[0.0, 10.0, 6.0, 1.0, 12.0, 6.0, 9.0, 14.0, 5.0]]));
    let (fit, _) = Service::start().fit(settings(GeneratorMethod::Severities, 0), &rows).await.unwrap();
    // The healthy rows, at 5 and 6, are nearer to none of these than their own fault's or the other's.
    for (class, gap) in fit.report.unwrap().classes.iter().zip([1.0, 2.0]) {
        approx::assert_abs_diff_eq!(class.real_overlap, 1.0 / 3.0);
        approx::assert_abs_diff_eq!(class.real_neighbour_distance, gap / (178.0_f64 / 9.0).sqrt(), epsilon = 1e-6);
    }
}

#[tokio::test]
async fn a_failed_training_is_reported_and_not_stored() {
    let mut service = Service::start();
    // Long enough to get past the warm-up.
    let good = settings(GeneratorMethod::FixedCentre, 1000);
    for (settings, words) in [
        (GeneratorSettings { centre_weight: 1000.0, learning_rate: 1e-3, ..good.clone() }, "collapsed"),
        (GeneratorSettings { learning_rate: 100.0, iterations: 600, ..good }, "diverged"),
    ] {
        let error = service.fit(settings, &machine()).await.unwrap_err();
        assert!(error.kind() == ErrorKind::FailedPrecondition && error.to_string().contains(words), "{error}");
    }
    assert!(service.is_empty().await);
}

#[tokio::test]
async fn refusals_name_their_cause() {
    let mut service = Service::start();
    let (good, rows) = (settings(GeneratorMethod::Clcgan, 1), machine());
    for (settings, rows, words) in [
        (GeneratorSettings { label_column: "fault".into(), ..good.clone() }, &rows, "no column `fault`"),
        (GeneratorSettings { rows_per_class: u32::MAX, ..good.clone() }, &rows, "at most 2000000 rows"),
        (GeneratorSettings { centre_rate: 2.0, ..good.clone() }, &rows, "centre rate must be from 0 to 1"),
        (good.clone(), &rows.take(&[2, 5]), "a label other than `normal`"),
        (good.clone(), &rows.take(&[0, 3, 1, 1]), "`leak` has only one distinct row"),
        (settings(GeneratorMethod::Severities, 0), &rows.take(&[0, 1]), "no row has the healthy label"),
    ] {
        let error = service.fit(settings, rows).await.unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains(words), "{error}");
    }
    assert!(service.is_empty().await);
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_small_table_is_refused_or_gives_finite_rows(
        width in 1..12_usize,
        cells in prop::collection::vec(prop_oneof![
            50 => (0..3).prop_map(f64::from),
            50 => -1e3..1e3,
            1 => prop::sample::select(vec![f64::NAN, f64::INFINITY, 5.8e30, -1e300, 1e-300]),
        ], 0..100),
        method in prop::sample::select(vec![GeneratorMethod::Clcgan, GeneratorMethod::Severities, GeneratorMethod::PairedSeverities]),
    ) {
        let rows = table(&Matrix::from_fn(cells.len() / width, width, |row, column| cells[row * width + column]));
        let settings = GeneratorSettings { drivers: vec!["s0".into()], ..settings(method, 2) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        match runtime.block_on(async { Service::start().fit(settings, &rows).await }) {
            Ok((_, rows)) => prop_assert!(readings(&rows).values().iter().all(|value| value.is_finite())),
            Err(error) => prop_assert!(error.is_bad_input(), "{error}"),
        }
    }
}
