use bytes::Bytes;
use subcool_core::{DAY, Millis, Progress, Result};
use subcool_hvac::EquipmentKind;
use subcool_incidents::{Coverage, Status};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{DetectOptions, DetectRequest, DetectResponse, Findings, FitBaselineRequest, Incident};
use subcool_runtime::{Channel, answer, call_job, limited};
use subcool_simulator::{Defect, Fault, Fleet, START, Unit};
use subcool_table::{Column, Table};

use crate::harness::{Deployment, Topology};

/// Baselines are learnt from the days before this one.
pub(super) const FIRST_DAY: Millis = 6;

pub(super) fn day(number: Millis) -> Millis {
    START + number * DAY
}

/// A healthy unit that is logged for `days` after its baseline.
pub(super) fn unit(kind: EquipmentKind, days: Millis) -> Unit {
    Unit { length: (FIRST_DAY + days) * DAY, ..Unit::new(kind, 1) }
}

/// As [`unit`], with `defect` from the start of the second of those days.
pub(super) fn faulty(kind: EquipmentKind, days: Millis, defect: Defect) -> Unit {
    Unit { faults: vec![Fault::new(defect, day(FIRST_DAY + 1))], ..unit(kind, days) }
}

/// The rows of the baseline, and those after it.
pub(super) fn split(table: &Table) -> (Table, Table) {
    split_at(table, day(FIRST_DAY))
}

/// As [`split`], for one unit of `fleet` grown large enough to hold it.
pub(super) fn member_of(fleet: &Fleet, name: &str) -> (Table, Table) {
    let members = Fleet { units: 300, ..fleet.clone() }.members().unwrap();
    let member = members.iter().find(|member| member.name == name).unwrap();
    split_at(&member.unit.simulate().unwrap(), START + fleet.baseline())
}

fn split_at(table: &Table, end: Millis) -> (Table, Table) {
    let first = table.time().unwrap().partition_point(|&time| time < end);
    (table.slice(0..first), table.slice(first..table.rows()))
}

pub(super) fn only(table: &Table, sensors: &[&str]) -> Table {
    table.select(|column| column.name == "time" || sensors.contains(&column.name.as_str()))
}

pub(super) fn without(table: &Table, sensors: &[&str]) -> Table {
    table.select(|column| !sensors.contains(&column.name.as_str()))
}

/// `table` with each reading of `sensor` replaced by `change(row, reading)`.
pub(super) fn edited(table: &Table, sensor: &str, mut change: impl FnMut(usize, f64) -> f64) -> Table {
    let values: Vec<_> = table.numbers(sensor).unwrap().iter().enumerate().map(|(row, &it)| change(row, it)).collect();
    without(table, &[sensor]).with_columns([Column::numbers(sensor, values)]).unwrap()
}

pub(super) fn millis(time: Option<prost_types::Timestamp>) -> Millis {
    timestamp_millis(time.unwrap())
}

/// A running gateway, and the baseline last fitted on it.
pub(super) struct Gateway {
    pub client: DetectionServiceClient<Channel>,
    pub model: String,
    pub options: DetectOptions,
    _deployment: Deployment,
}

#[derive(Debug)]
pub(super) struct Judged {
    pub rows: Table,
    pub findings: Findings,
}

impl Gateway {
    pub(super) fn start(topology: Topology) -> Self {
        let mut deployment = Deployment::new(topology);
        let client = limited!(DetectionServiceClient::new(deployment.gateway()));
        Self { client, model: String::new(), options: DetectOptions::default(), _deployment: deployment }
    }

    pub(super) async fn fit(&mut self, method: &str, rows: &Table) -> Result<()> {
        let request = FitBaselineRequest { method: method.into(), ..Default::default() };
        let (response, _) = call_job(request, rows, &Progress::default(), |it| self.client.fit_baseline(it)).await?;
        self.model = response.model.unwrap().reference;
        Ok(())
    }

    pub(super) async fn step(&mut self, unit: &str, state_token: Bytes, rows: &Table) -> Result<DetectResponse> {
        let (model, options) = (self.model.clone(), Some(self.options.clone()));
        let request = DetectRequest { rows: rows.to_ipc(), model, unit: unit.into(), state_token, options };
        answer(self.client.detect(request).await)
    }

    /// Judges the pieces of one series in turn.
    pub(super) async fn judge_pieces(&mut self, pieces: impl IntoIterator<Item = Table>) -> Judged {
        let (mut token, mut rows, mut findings) = (Bytes::new(), Vec::new(), Findings::default());
        for piece in pieces {
            let response = self.step("unit", token, &piece).await.unwrap();
            token = response.state_token;
            rows.push(Table::from_ipc(response.rows).unwrap());
            subcool_incidents::merge(&mut findings, response.findings.unwrap());
        }
        Judged { rows: Table::concat(&rows).unwrap(), findings }
    }

    pub(super) async fn judge(&mut self, rows: &Table) -> Judged {
        self.judge_pieces(rows.chunks()).await
    }

    /// Learns from `healthy`, then judges `rows`.
    pub(super) async fn compare(&mut self, healthy: &Table, rows: &Table) -> Judged {
        self.fit("auto", healthy).await.unwrap();
        self.judge(rows).await
    }
}

/// Learns from the first days of `table`, and judges the rest.
pub(super) async fn judge(table: &Table) -> Judged {
    let (healthy, rest) = split(table);
    Gateway::start(Topology::OneProcess).compare(&healthy, &rest).await
}

impl Judged {
    pub(super) fn state(&self, row: usize) -> &str {
        self.rows.texts("state").unwrap().get(row).unwrap()
    }

    pub(super) fn count(&self, state: &str) -> usize {
        self.findings.row_counts.get(state).map_or(0, |&count| count as usize)
    }

    pub(super) fn coverage(&self) -> Coverage {
        Coverage::of(&self.findings.days)
    }

    pub(super) fn status(&self) -> Status {
        Status::of(&self.findings.days, &self.findings.incidents)
    }

    /// Each incident's fault and point.
    pub(super) fn faults(&self) -> Vec<(&str, &str)> {
        self.findings.incidents.iter().map(|it| (it.fault.as_str(), it.point.as_str())).collect()
    }

    #[track_caller]
    pub(super) fn assert_healthy(&self) {
        assert_eq!((self.status(), &self.findings.incidents[..]), (Status::Healthy, &[][..]));
    }

    #[track_caller]
    pub(super) fn only_incident(&self) -> &Incident {
        assert_eq!(self.findings.incidents.len(), 1, "{:#?}", self.findings.incidents);
        &self.findings.incidents[0]
    }
}
