//! Readings one by one, as a site pushes them. They are kept as they came, and understood when they are read.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use subcool_core::{Error, Millis, Result};
use subcool_table::NO_TIME;

use crate::file_reader::FileReader;
use crate::files::InputFile;
use crate::format::push_reading;
use crate::frame::Frame;
use crate::grid::Cells;
use crate::held::Held;
use crate::limits;
use crate::meaning::Meaning;
use crate::options::DecimalMark;
use crate::reader::Reader;
use crate::readings::UnitReadings;
use crate::report::Report;
use crate::spelling::Header;

/// One cell of an export: a number, a word, or both.
#[derive(Clone, Debug)]
pub struct Sample {
    pub time: Millis,
    /// NaN if there is none.
    pub number: f64,
    pub word: Option<Box<str>>,
}

/// One unit's samples, by the header of their point.
pub type Samples = BTreeMap<String, Vec<Sample>>;

impl Reader {
    /// The samples of a table of at most `cells` cells, by the name that a unit column gives them, if there is one.
    pub fn samples_in(&self, table: Bytes, cells: usize) -> Result<(BTreeMap<Option<String>, Samples>, Report)> {
        // With no size of its own, it may expand only as far as any file may.
        let mut file = InputFile::in_memory("rows", table);
        file.size = 0;
        let mut file = FileReader::open(&file, &self.rules)?;
        let frames = file.read(cells, &mut 0, &self.rules)?;
        if !file.is_done() {
            limits::check(usize::MAX, cells, "cells in one write")?;
        }
        let (mut units, mut report) = (BTreeMap::<_, Samples>::new(), Report::default());
        for frame in frames {
            let times = frame.times.ok_or_else(|| Error::invalid("the rows have no column of times"))?;
            let unit = units.entry(frame.unit).or_default();
            for (meaning, Cells { numbers, words }) in frame.sensors {
                let sample = |(row, (&time, number))| Sample { time, number, word: words.get(row).map(Into::into) };
                let samples = times.iter().zip(numbers).enumerate().map(sample);
                let filled = samples.filter(|it| it.time != NO_TIME && (it.word.is_some() || !it.number.is_nan()));
                unit.entry(whole_header(&meaning)).or_default().extend(filled);
            }
            report.absorb(frame.report);
        }
        Ok((units, report))
    }

    /// As [`read_unit_after`](Self::read_unit_after), for samples in any order.
    pub fn read_samples(&self, name: &str, samples: Samples, held: &mut Held) -> Result<UnitReadings> {
        let frame = |(header, samples): (String, Vec<Sample>)| {
            let mut cells = Cells::default();
            for (row, Sample { number, word, .. }) in samples.iter().enumerate() {
                match word {
                    Some(text) if number.is_nan() => {
                        push_reading(&mut cells, text.as_bytes(), Some(DecimalMark::Point))
                    }
                    _ => {
                        cells.numbers.push(*number);
                        word.iter().for_each(|word| cells.words.set(row, word));
                    }
                }
            }
            Frame {
                times: Some(samples.iter().map(|sample| sample.time).collect()),
                origins: (0..samples.len()).collect(),
                lines: Arc::default(),
                sensors: vec![(self.rules.meaning(header.as_str()), cells)],
                is_long: true,
                report: Report { input_rows: samples.len(), ..Report::default() },
                ..Frame::default()
            }
        };
        self.build_named(name, samples.into_iter().map(frame).collect(), held)
    }
}

/// A header that also says what the file stated beside it.
fn whole_header(meaning: &Meaning) -> String {
    let name = meaning.stated_point.map_or_else(|| meaning.header.clone(), |point| point.to_string());
    let states_unit = || Header::parse(&name).measure.is_some() || meaning.entry.is_some();
    let unit = meaning.stated_unit().filter(|unit| !states_unit() && !name.contains(unit.as_str()));
    let unit = unit.filter(|_| meaning.is_physical() || meaning.point.is_none());
    unit.map_or_else(|| name.clone(), |unit| format!("{name} ({unit})"))
}
