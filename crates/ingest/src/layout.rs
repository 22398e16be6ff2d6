//! What each column of a file is for.

use std::sync::Arc;

use itertools::Itertools;
use subcool_core::{Error, Result};

use crate::look::Look;
use crate::meaning::{Heading, Meaning};
use crate::options::ReadOptions;
use crate::rules::Rules;
use crate::spelling::{Header, VOCABULARY, fold};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Sensor,
    Text,
    /// The time, which is kept apart, or a column of no use.
    Unread,
}

/// Columns are given by index.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub meanings: Vec<Arc<Meaning>>,
    pub uses: Vec<Use>,
    pub time: Option<usize>,
    /// The second half of the time, where the date stands alone.
    pub time_of_day: Option<usize>,
    pub unit: Option<usize>,
    pub long: Option<LongForm>,
    /// Status flags, each with the sensor column that it speaks of.
    pub flags: Vec<(usize, usize)>,
    /// The caller's text columns, each with the name that the caller gave.
    pub texts: Vec<(usize, String)>,
}

/// A table with one value in each row. Only its rows show whether that is one point's or several points'.
#[derive(Debug)]
pub(crate) struct LongForm {
    pub value: usize,
    /// The column that the options give as naming the point.
    pub point: Option<usize>,
    /// The columns that could name it.
    pub names: Vec<usize>,
    /// The one of them whose header says so.
    pub called_point: Option<usize>,
    /// The unit of measure of the value.
    pub measure: Option<usize>,
}

pub(crate) fn names_time(header: &str) -> bool {
    VOCABULARY.headers.time.contains(&Header::phrase(header))
}

impl Layout {
    pub(crate) fn new(headings: impl IntoIterator<Item = Heading>, looks: &[Look], rules: &Rules) -> Result<Self> {
        let meanings = headings.into_iter().map(|heading| rules.meaning(heading)).collect_vec();
        let layout = Self { uses: vec![Use::Sensor; meanings.len()], meanings, ..Self::default() };
        if rules.options.is_all_text {
            return Ok(Self { uses: vec![Use::Text; layout.uses.len()], ..layout });
        }
        let mut finder = Finder { layout, looks, options: &rules.options };
        finder.find_time()?;
        finder.find_unit()?;
        finder.find_texts();
        finder.find_long_form()?;
        finder.find_flags();
        finder.drop_the_rest();
        Ok(finder.layout)
    }

    pub(crate) fn header(&self, column: usize) -> &str {
        &self.meanings[column].header
    }

    pub(crate) fn sensors(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.uses.iter().positions(|used| *used == Use::Sensor)
    }
}

/// Gives columns their uses one by one. A column that nothing claims is a sensor.
struct Finder<'a> {
    layout: Layout,
    looks: &'a [Look],
    options: &'a ReadOptions,
}

impl Finder<'_> {
    fn claim(&mut self, column: Option<usize>, used: Use) -> Option<usize> {
        column.inspect(|&column| self.layout.uses[column] = used)
    }

    fn phrase(&self, column: usize) -> &String {
        &self.layout.meanings[column].phrase
    }

    /// The free column that has the earliest of `names`.
    fn called(&self, names: &[String], fits: impl Fn(Look) -> bool) -> Option<usize> {
        let free = self.layout.sensors().filter(|&it| fits(self.looks[it]) && !self.layout.meanings[it].is_physical());
        let ranked = free.filter_map(|column| Some((names.iter().position(|it| it == self.phrase(column))?, column)));
        ranked.min().map(|(_, column)| column)
    }

    fn looking(&self, look: Look) -> impl Iterator<Item = usize> {
        self.layout.sensors().filter(move |&column| self.looks[column] == look)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let headers = || self.layout.meanings.iter().map(|meaning| &meaning.header);
        headers().position(|header| header == name).or_else(|| headers().position(|header| fold(header) == fold(name)))
    }

    /// The column that an option names, which must be there.
    fn named(&self, name: Option<&String>) -> Result<Option<usize>> {
        let refuse = |name| {
            let headers = self.layout.meanings.iter().take(30).map(|it| format!("`{}`", it.header)).join(", ");
            Error::invalid(format!("there is no column `{name}`; the columns start with {headers}"))
        };
        name.map(|name| self.position(name).ok_or_else(|| refuse(name))).transpose()
    }

    /// A column such as `save_time` or `Excel Time`, whose name and numbers both suggest a time.
    fn clock_in(&self, look: Look) -> Option<usize> {
        let is_timely = |word: &str| VOCABULARY.headers.timely.iter().any(|it| it == word);
        self.looking(look).find(|&it| self.phrase(it).split(' ').any(is_timely) && !self.layout.meanings[it].is_known())
    }

    fn find_time(&mut self) -> Result<()> {
        let (names, options) = (&VOCABULARY.headers.time, self.options);
        let is_label = |column: &usize| options.text_columns.iter().any(|name| self.position(name) == Some(*column));
        let dated = |look| self.called(names, |it| it == look).or_else(|| self.looking(look).find(|it| !is_label(it)));
        let time = self.named(options.time_column.as_ref())?;
        let time = time.or_else(|| dated(Look::DateAndTime));
        let time_of_day =
            self.called(names, |look| look == Look::TimeOfDay).or_else(|| self.looking(Look::TimeOfDay).next());
        // A date with no time of day says less than an epoch number beside it.
        let epoch = || self.called(names, |it| it == Look::EpochNumbers).or_else(|| self.clock_in(Look::EpochNumbers));
        let time = time.or_else(|| epoch().filter(|_| time_of_day.is_none())).or_else(|| dated(Look::Date));
        let time = time.or_else(epoch).or_else(|| self.called(names, |look| look != Look::TimeOfDay));
        if let Some(column) = time_of_day.filter(|_| time.is_none() && options.interval.is_none()) {
            let header = self.layout.header(column);
            return Err(Error::invalid(format!(
                "`{header}` holds times of day with no date; add the date, or give --interval"
            )));
        }
        self.layout.time = self.claim(time, Use::Unread);
        if time.is_some_and(|time| !matches!(self.looks[time], Look::DateAndTime | Look::EpochNumbers)) {
            self.layout.time_of_day = self.claim(time_of_day, Use::Unread);
        }
        // The same time in another form is no sensor.
        let other = |it: &Self| {
            it.called(names, |_| true).or(it.clock_in(Look::EpochNumbers)).or(it.clock_in(Look::DayNumbers))
        };
        while time.is_some() && self.claim(other(self), Use::Unread).is_some() {}
        Ok(())
    }

    fn find_unit(&mut self) -> Result<()> {
        let by_name = || self.called(&VOCABULARY.headers.unit, |look| look != Look::Measures);
        let unit = self.named(self.options.unit_column.as_ref())?.or_else(by_name);
        self.layout.unit = self.claim(unit, Use::Text);
        Ok(())
    }

    fn find_texts(&mut self) {
        for name in self.options.text_columns.iter().unique() {
            if let Some(column) = self.claim(self.position(name), Use::Text) {
                self.layout.texts.push((column, name.clone()));
            }
        }
    }

    /// The column of a long table's values: the one that is called so, or else the only one that could be.
    fn value(&self, point: Option<usize>) -> Option<usize> {
        let (words, meanings) = (&VOCABULARY.headers, &self.layout.meanings);
        let readings = self.layout.sensors().filter(|&column| {
            (self.looks[column].is_numbers() || self.looks[column] == Look::States)
                && Some(column) != point
                && !(self.is_bookkeeping(column) || words.point.contains(self.phrase(column)))
                && !meanings[column].is_in(&self.options.ignore)
        });
        let called = self.called(&words.value, |_| true);
        match point {
            Some(_) => called.or_else(|| readings.clone().rfind(|&column| self.looks[column].is_numbers())),
            None if readings.clone().any(|column| meanings[column].is_physical()) => None,
            None => called.or_else(|| readings.exactly_one().ok().filter(|&column| !meanings[column].is_known())),
        }
    }

    fn find_long_form(&mut self) -> Result<()> {
        let words = &VOCABULARY.headers;
        let point = self.named(self.options.point_column.as_ref())?;
        let Some(value) = self.value(point).filter(|_| self.layout.time.is_some()) else { return Ok(()) };
        self.claim(point, Use::Text);
        let called_point = self.called(&words.point, |look| look == Look::Words);
        let measure = self.called(&words.measure, |_| true).or_else(|| self.looking(Look::Measures).next());
        let measure = self.claim(measure, Use::Text);
        let mut names = Vec::new();
        for column in self.layout.sensors().filter(|&column| column != value).collect_vec() {
            let meaning = &self.layout.meanings[column];
            let is_name = self.looks[column] == Look::Words && !meaning.is_known();
            if self.is_flag(column) {
                self.layout.flags.push((column, value));
            } else if (is_name || words.point.contains(&meaning.phrase)) && !meaning.is_in(&self.options.ignore) {
                names.push(column);
            } else {
                continue;
            }
            self.claim(Some(column), Use::Text);
        }
        self.layout.long = Some(LongForm { value, point, names, called_point, measure });
        Ok(())
    }

    fn is_flag(&self, column: usize) -> bool {
        let last_word = self.phrase(column).rsplit(' ').next().unwrap_or_default();
        self.looks[column] == Look::Words && VOCABULARY.headers.flag.iter().any(|word| word == last_word)
    }

    /// In a wide table, a flag follows its sensor and repeats its name or is called quality.
    fn find_flags(&mut self) {
        let sensors = self.layout.sensors().collect_vec();
        for (sensor, flag) in sensors.into_iter().tuple_windows() {
            let name = self.phrase(flag);
            let is_its = || {
                name.starts_with(self.phrase(sensor))
                    || !name.ends_with("status")
                    || self.layout.meanings.iter().filter(|it| it.phrase == *name).count() > 1
            };
            if self.is_flag(flag) && (self.looks[sensor].is_numbers() || self.looks[sensor] == Look::Empty) && is_its()
            {
                self.layout.flags.push((flag, sensor));
                self.claim(Some(flag), Use::Text);
            }
        }
    }

    /// Numbers of rows, and of the parts of a query's result.
    fn is_bookkeeping(&self, column: usize) -> bool {
        let (header, phrase, words) = (self.layout.header(column), self.phrase(column), &VOCABULARY.headers);
        header.is_empty()
            || header.starts_with("__index_level")
            || header.starts_with("Unnamed: ")
            || (column == 0 && (header == "#" || words.index.contains(phrase)))
            || (column < 3 && words.bookkeeping.contains(phrase) && self.layout.time > Some(column))
    }

    fn drop_the_rest(&mut self) {
        for column in self.layout.sensors().collect_vec() {
            if self.is_bookkeeping(column)
                || matches!(self.looks[column], Look::DateAndTime | Look::Date | Look::TimeOfDay | Look::Nothing)
            {
                self.claim(Some(column), Use::Unread);
            }
        }
    }
}
