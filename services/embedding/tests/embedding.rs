#![cfg(test)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use subcool_core::{ErrorKind, Progress, Result};
use subcool_numerics::{Matrix, NeighbourSearch, seeded};
use subcool_proto::embedding_service_client::EmbeddingServiceClient;
use subcool_proto::{FitMapRequest, FitMapResponse, MapMethod, MapMetric, MapSettings, PlaceOnMapRequest, StoredMap};
use subcool_runtime::{Channel, Context, Pool, call_job};
use subcool_store::Store;
use subcool_table::{Column, Table};
use tonic::service::RoutesBuilder;

struct Service {
    client: EmbeddingServiceClient<Channel>,
    store: Store,
}

impl Service {
    fn start() -> Self {
        let (mut routes, store) = (RoutesBuilder::default(), Store::in_memory());
        subcool_embedding::add_routes(&mut routes, &Context { store: store.clone(), pool: Pool::new(1, 4) });
        Self { client: EmbeddingServiceClient::new(Channel::in_memory(routes.routes())), store }
    }

    async fn call(&mut self, request: FitMapRequest, rows: &Table) -> Result<(FitMapResponse, Table)> {
        call_job(request, rows, &Progress::default(), |upload| self.client.fit_map(upload)).await
    }

    async fn fit(&mut self, settings: MapSettings, rows: &Table) -> Result<(FitMapResponse, Table)> {
        self.call(FitMapRequest { settings: Some(settings), store: true, ..Default::default() }, rows).await
    }

    async fn place(&mut self, artifact: &str, rows: &Table) -> Result<Table> {
        let request = PlaceOnMapRequest { artifact: artifact.into(), ..Default::default() };
        Ok(call_job(request, rows, &Progress::default(), |upload| self.client.place_on_map(upload)).await?.1)
    }
}

fn settings(method: MapMethod, metric: MapMetric, dimensions: u32) -> MapSettings {
    let (method, metric, label_column) = (method.into(), metric.into(), "label".into());
    MapSettings { method, metric, dimensions, label_column, iterations: 300, ..Default::default() }
}

fn table(rows: &Matrix) -> Table {
    let sensor = |column| Column::numbers(format!("s{column}"), rows.column(column).collect::<Vec<_>>());
    let labels = Column::texts("label", (0..rows.rows()).map(|row| Some(["a", "b", "c"][row % 3])).collect());
    Table::new((0..rows.columns()).map(sensor).chain([labels]).collect()).unwrap()
}

/// Six sensors that all follow five wide loads. Row r is of class r % 3, which shifts one narrow direction.
fn hidden_classes(rows: usize, seed: u64) -> Table {
    let mut random = seeded(seed, 0);
    let mut readings = Matrix::from_fn(rows, 6, |_, _| random.random_range(-10.0..10.0));
    for (index, row) in readings.iter_rows_mut().enumerate() {
        row[5] = row[..5].iter().sum::<f64>() + 0.5 * (index % 3) as f64 + 0.005 * row[5];
    }
    table(&readings)
}

fn points(table: &Table) -> Matrix<f32> {
    Matrix::from_columns(&table.sensors().map(|(_, values)| values).collect::<Vec<_>>()).map(|value| value as f32)
}

fn nearest_neighbour_accuracy(fitted: &Table, placed: &Table) -> f64 {
    let nearest = NeighbourSearch::new(points(fitted)).nearest(points(placed).values(), 1);
    nearest.iter().enumerate().filter(|(row, found)| found[0].row % 3 == row % 3).count() as f64 / nearest.len() as f64
}

#[tokio::test]
async fn whitening_reveals_classes_that_euclidean_distance_misses() {
    let mut service = Service::start();
    for (metric, dimensions, expected) in [
        (MapMetric::Euclidean, 2, 0.0..0.5),
        (MapMetric::Mahalanobis, 8, 0.85..1.01),
        (MapMetric::WithinClass, 2, 0.99..1.01),
    ] {
        let (fit, map) =
            service.fit(settings(MapMethod::Tsne, metric, dimensions), &hidden_classes(900, 1)).await.unwrap();
        let accuracy =
            nearest_neighbour_accuracy(&map, &service.place(&fit.artifact, &hidden_classes(300, 2)).await.unwrap());
        assert!(expected.contains(&accuracy), "{metric:?} scored {accuracy}");
    }
}

#[tokio::test]
async fn a_place_depends_on_the_row_alone() {
    let mut service = Service::start();
    let (known, new) = (hidden_classes(600, 1), hidden_classes(200, 2));
    for method in [MapMethod::Tsne, MapMethod::Pca] {
        let settings = settings(method, MapMetric::WithinClass, 3);
        let (fit, map) = service.fit(settings.clone(), &known).await.unwrap();
        let together = service.place(&fit.artifact, &new).await.unwrap();
        for rows in [vec![137], (0..200).rev().collect(), vec![5, 5, 199]] {
            assert_eq!(service.place(&fit.artifact, &new.take(&rows)).await.unwrap(), together.take(&rows));
        }
        assert_eq!(service.place(&fit.artifact, &known).await.unwrap(), map);

        let request = FitMapRequest { settings: Some(settings), held_out_rows: 200, ..Default::default() };
        let (unstored, both) =
            service.call(request, &Table::concat(&[known.clone(), new.clone()]).unwrap()).await.unwrap();
        assert_eq!((unstored.artifact.as_str(), both), ("", Table::concat(&[map, together]).unwrap()));
    }
}

#[tokio::test]
async fn pca_matches_the_closed_form_for_two_sensors() {
    // Standardised, they correlate at 0.8, so the components are their sum and difference over √2.
    let rows = table(&Matrix::from_columns(&[[1.0, 2.0, 3.0, 4.0], [10.0, 30.0, 20.0, 40.0]]));
    let (fit, map) = Service::start().fit(settings(MapMethod::Pca, MapMetric::Unspecified, 3), &rows).await.unwrap();
    approx::assert_abs_diff_eq!(&fit.report.unwrap().explained_variance[..], &[0.9, 0.1, 0.0][..], epsilon = 1e-12);
    let (sum, difference) = (3.0 / 2.5_f32.sqrt(), 1.0 / 2.5_f32.sqrt());
    let expected = [sum, 0.0, 0.0, 0.0, difference, 0.0, 0.0, difference, 0.0, sum, 0.0, 0.0];
    approx::assert_abs_diff_eq!(points(&map).map(f32::abs).values(), &expected[..], epsilon = 1e-6);
}

#[tokio::test]
async fn copies_share_a_place_and_gaps_get_none() {
    let rows = hidden_classes(50, 1).take(&(0..50).chain([7; 500]).chain([Table::NO_ROW]).collect::<Vec<_>>());
    let twin = Column::numbers("twin", rows.numbers("s0").unwrap().clone());
    let rows = rows.with_columns([twin, Column::numbers("stuck", vec![4.0; 551])]).unwrap();
    let (fit, map) = Service::start().fit(settings(MapMethod::Tsne, MapMetric::Mahalanobis, 2), &rows).await.unwrap();
    let map = points(&map);
    assert!((50..550).all(|row| map.row(row) == map.row(7)) && map.row(8) != map.row(7));
    assert!(map.row(550).iter().all(|value| value.is_nan()));
    assert!(fit.report.unwrap().notes[0].contains("never change: stuck"));
}

#[tokio::test]
async fn refusals_name_their_cause() {
    let mut service = Service::start();
    let (good, rows) = (settings(MapMethod::Tsne, MapMetric::Mahalanobis, 2), hidden_classes(30, 1));
    for (settings, rows, field, words) in [
        (MapSettings { dimensions: 9, ..good.clone() }, &rows, "settings.dimensions", "from 2 to 8"),
        (MapSettings { perplexity: f64::NAN, ..good.clone() }, &rows, "settings.perplexity", "from 2 to 100"),
        (MapSettings { label_column: "s0".into(), ..good.clone() }, &rows, "settings.label_column", "must hold text"),
        (settings(MapMethod::Pca, MapMetric::Mahalanobis, 2), &rows, "settings.metric", "PCA cannot"),
        (good.clone(), &rows.slice(0..5), "settings.metric", "use the euclidean metric"),
        (good.clone(), &rows.slice(0..2), "rows", "needs 3 rows"),
        (good.clone(), &rows.take(&[0; 9]), "rows", "nothing to map"),
    ] {
        let error = service.fit(settings, rows).await.unwrap_err();
        assert!(error.is_bad_input() && error.field() == Some(field) && error.to_string().contains(words), "{error:?}");
    }
    let (fit, _) = service.fit(good, &rows).await.unwrap();
    let error = service.place(&fit.artifact, &rows.select(|column| column.name != "s3")).await.unwrap_err();
    assert!(error.kind() == ErrorKind::FailedPrecondition && error.to_string().ends_with("lack: s3"), "{error}");

    let stored = StoredMap { dimensions: 7, ..service.store.artifact(&fit.artifact).await.unwrap() };
    let misshapen = service.store.put_artifact(&stored).await.unwrap();
    assert_eq!(service.place(&misshapen, &rows).await.unwrap_err().kind(), ErrorKind::Damaged);
}

#[tokio::test]
async fn a_fit_reports_progress_and_stops_when_its_caller_leaves() {
    let mut service = Service::start();
    let short = settings(MapMethod::Tsne, MapMetric::Euclidean, 2);
    let endless =
        FitMapRequest { settings: Some(MapSettings { iterations: 100_000, ..short.clone() }), ..Default::default() };
    let (started, total) = (Arc::new(tokio::sync::Notify::new()), Arc::new(AtomicU64::new(0)));
    let (notifier, seen) = (Arc::clone(&started), Arc::clone(&total));
    let progress = Progress::new(move |stage, _, total| {
        if stage == "Laying out the map" {
            seen.store(total, Ordering::Relaxed);
            notifier.notify_one();
        }
    });
    let rows = hidden_classes(5000, 1);
    tokio::select! {
        _ = call_job(endless, &rows, &progress, |upload| service.client.fit_map(upload)) => panic!("the fit ended"),
        () = started.notified() => assert_eq!(total.load(Ordering::Relaxed), 100_000),
    }
    // The pool runs one fit at a time, so this one waits for the other to stop.
    let rows = hidden_classes(30, 1);
    tokio::time::timeout(std::time::Duration::from_secs(60), service.fit(short, &rows)).await.unwrap().unwrap();
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_small_table_is_refused_or_mapped_to_finite_places(
        width in 1..5_usize,
        cells in prop::collection::vec(prop_oneof![
            30 => (0..3).prop_map(f64::from),
            30 => -1e3..1e3,
            1 => prop::sample::select(vec![f64::NAN, f64::INFINITY, 5.8e30, -1e300, 1e-300]),
        ], 0..60),
        (method, metric, dimensions) in (1..3, 1..4, 2..9_u32),
    ) {
        let rows = Matrix::from_fn(cells.len() / width, width, |row, column| cells[row * width + column]);
        let settings = MapSettings { method, metric, iterations: 60, ..settings(MapMethod::Tsne, MapMetric::Euclidean, dimensions) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let mut service = Service::start();
            let (fit, map) = match service.fit(settings, &table(&rows)).await {
                Ok(fitted) => fitted,
                Err(error) => return assert!(error.is_bad_input(), "{error}"),
            };
            for (row, point) in rows.iter_rows().zip(points(&map).iter_rows()) {
                assert!(row.iter().any(|it| !it.is_finite()) || point.iter().all(|it| it.is_finite()));
            }
            let wild = table(&Matrix::from_fn(2, width, |row, _| [-1e300, 0.5][row]));
            assert!(points(&service.place(&fit.artifact, &wild).await.unwrap()).values().iter().all(|it| it.is_finite()));
        });
    }
}
