//! What each column of a file is for.

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_hvac::Role;

use crate::ReadOptions;
use crate::format::is_number;
use crate::sensor::{Header, Measure};
use crate::time::Stamp;
use crate::vocabulary::{VOCABULARY, fold};

/// What a column's first cells look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    DateAndTime,
    Date,
    TimeOfDay,
    Numbers,
    /// Units of measure.
    Measures,
    Words,
    /// Cells of a type that has no text.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Sensor,
    Text,
    /// The time, which is kept apart, or a column of no use.
    Unread,
}

/// Columns are given by index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub headers: Vec<String>,
    pub uses: Vec<Use>,
    pub time: Option<usize>,
    /// The second half of the time, where the date stands alone.
    pub time_of_day: Option<usize>,
    pub unit: Option<usize>,
    /// Only a long table has one, and then its one sensor column holds the values.
    pub point: Option<usize>,
    /// Tells apart points of the same name.
    pub path: Option<usize>,
    /// The unit of measure of each row's one value.
    pub measure: Option<usize>,
    /// Status flags, each with the sensor column that it speaks of.
    pub flags: Vec<(usize, usize)>,
    /// The caller's text columns, each with the name that the caller gave.
    pub texts: Vec<(usize, String)>,
}

impl Look {
    /// `cells` are not empty strings.
    pub(crate) fn of(cells: &[&str]) -> Self {
        let mostly = |holds: &dyn Fn(&str) -> bool| 2 * cells.iter().filter(|cell| holds(cell)).count() > cells.len();
        let millis = |cell: &str| match Stamp::parse(cell.as_bytes()) {
            Stamp::Calendar { millis, .. } => Some(millis),
            _ => None,
        };
        if cells.is_empty() || mostly(&is_number) {
            Self::Numbers
        } else if mostly(&|cell| millis(cell).is_some()) {
            if cells.iter().all(|cell| millis(cell).unwrap_or(0) == 0) { Self::Date } else { Self::DateAndTime }
        } else if mostly(&|cell| Stamp::parse_time_of_day(cell.as_bytes()).is_some()) {
            Self::TimeOfDay
        } else if mostly(&|cell| cell.len() > 1 && Measure::parse(cell).is_some())
            || cells.iter().all(|cell| ["C", "F", "K"].contains(cell))
        {
            Self::Measures
        } else {
            Self::Words
        }
    }
}

pub(crate) fn names_time(header: &str) -> bool {
    VOCABULARY.headers.time.contains(&Header::phrase(header))
}

pub(crate) fn names_value(header: &str) -> bool {
    VOCABULARY.headers.value.contains(&Header::phrase(header))
}

impl Layout {
    pub(crate) fn new(headers: Vec<String>, looks: &[Look], options: &ReadOptions) -> Result<Self> {
        // A role's name says all, which spares a fleet's files the slower rules.
        let phrase =
            |header: &String| if header.parse::<Role>().is_ok() { String::new() } else { Header::phrase(header) };
        let phrases = headers.iter().map(phrase).collect();
        let layout = Self { uses: vec![Use::Sensor; headers.len()], headers, ..Self::default() };
        let mut finder = Finder { layout, looks, phrases };
        finder.find_time(options)?;
        finder.find_unit(options)?;
        finder.find_texts(options);
        finder.find_long_form(options)?;
        finder.find_flags();
        finder.drop_the_rest();
        Ok(finder.layout)
    }

    pub(crate) fn sensors(&self) -> impl Iterator<Item = usize> + Clone {
        self.uses.iter().positions(|used| *used == Use::Sensor)
    }
}

/// Gives columns their uses one by one. A column that nothing claims is a sensor.
struct Finder<'a> {
    layout: Layout,
    looks: &'a [Look],
    phrases: Vec<String>,
}

impl Finder<'_> {
    fn claim(&mut self, column: Option<usize>, used: Use) -> Option<usize> {
        column.inspect(|&column| self.layout.uses[column] = used)
    }

    /// The free column that has the earliest of `names`.
    fn called(&self, names: &[String], fits: impl Fn(Look) -> bool) -> Option<usize> {
        let free = self.layout.sensors().filter(|&column| fits(self.looks[column]));
        let ranked =
            free.filter_map(|column| Some((names.iter().position(|name| *name == self.phrases[column])?, column)));
        ranked.min().map(|(_, column)| column)
    }

    fn looking(&self, look: Look) -> impl Iterator<Item = usize> {
        self.layout.sensors().filter(move |&column| self.looks[column] == look)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let headers = || self.layout.headers.iter();
        headers().position(|header| header == name).or_else(|| headers().position(|header| fold(header) == fold(name)))
    }

    /// The column that an option names, which must be there.
    fn named(&self, name: Option<&String>) -> Result<Option<usize>> {
        let refuse = |name| {
            let headers = self.layout.headers.iter().take(30).map(|header| format!("`{header}`")).join(", ");
            Error::invalid(format!("there is no column `{name}`; the columns start with {headers}"))
        };
        name.map(|name| self.position(name).ok_or_else(|| refuse(name))).transpose()
    }

    fn find_time(&mut self, options: &ReadOptions) -> Result<()> {
        let names = &VOCABULARY.headers.time;
        let is_label = |column: &usize| options.text_columns.iter().any(|name| self.position(name) == Some(*column));
        let dated = |look| self.called(names, |it| it == look).or_else(|| self.looking(look).find(|it| !is_label(it)));
        let time = self.named(options.time_column.as_ref())?;
        let time = time.or_else(|| dated(Look::DateAndTime)).or_else(|| dated(Look::Date));
        let time = time.or_else(|| self.called(names, |look| look != Look::TimeOfDay));
        let time_of_day =
            self.called(names, |look| look == Look::TimeOfDay).or_else(|| self.looking(Look::TimeOfDay).next());
        if let Some(column) = time_of_day.filter(|_| time.is_none() && options.interval.is_none()) {
            let header = &self.layout.headers[column];
            return Err(Error::invalid(format!(
                "`{header}` holds times of day with no date; add the date, or give --interval"
            )));
        }
        self.layout.time = self.claim(time, Use::Unread);
        if time.is_some_and(|time| self.looks[time] != Look::DateAndTime) {
            self.layout.time_of_day = self.claim(time_of_day, Use::Unread);
        }
        // The same time in another form, such as an epoch number, is no sensor.
        while self.claim(self.called(names, |_| time.is_some()), Use::Unread).is_some() {}
        Ok(())
    }

    fn find_unit(&mut self, options: &ReadOptions) -> Result<()> {
        let by_name = || self.called(&VOCABULARY.headers.unit, |look| look != Look::Measures);
        let unit = self.named(options.unit_column.as_ref())?.or_else(by_name);
        self.layout.unit = self.claim(unit, Use::Text);
        Ok(())
    }

    fn find_texts(&mut self, options: &ReadOptions) {
        for name in options.text_columns.iter().unique() {
            if let Some(column) = self.claim(self.position(name), Use::Text) {
                self.layout.texts.push((column, name.clone()));
            }
        }
    }

    fn find_long_form(&mut self, options: &ReadOptions) -> Result<()> {
        let words = &VOCABULARY.headers;
        let named = self.named(options.point_column.as_ref())?;
        let last_numbers = || self.looking(Look::Numbers).filter(|&column| named.is_some_and(|it| it != column)).last();
        let Some(value) = self.called(&words.value, |_| true).or_else(last_numbers) else { return Ok(()) };
        let unnamed = self.looking(Look::Words).filter(|&column| column != value && !self.is_flag(column));
        let has_one_value =
            self.looking(Look::Numbers).all(|column| column == value || words.point.contains(&self.phrases[column]));
        let point = named
            .or_else(|| self.called(&words.point, |look| look == Look::Words))
            .or_else(|| self.called(&words.point, |_| has_one_value))
            .or_else(|| unnamed.exactly_one().ok().filter(|_| has_one_value));
        self.layout.point = self.claim(point.filter(|_| self.layout.time.is_some()), Use::Text);
        if self.layout.point.is_none() && !has_one_value {
            return Ok(());
        }
        self.layout.path = self.claim(self.called(&words.path, |_| point.is_some()), Use::Text);
        let measure = self.called(&words.measure, |_| true).or_else(|| self.looking(Look::Measures).next());
        self.layout.measure = self.claim(measure, Use::Text);
        for column in self.layout.sensors().filter(|&column| column != value).collect_vec() {
            if self.is_flag(column) {
                self.layout.flags.push((column, value));
                self.claim(Some(column), Use::Text);
            } else if self.layout.point.is_some() {
                self.claim(Some(column), Use::Unread);
            }
        }
        Ok(())
    }

    fn is_flag(&self, column: usize) -> bool {
        let last_word = self.phrases[column].rsplit(' ').next().unwrap_or_default();
        self.looks[column] == Look::Words && VOCABULARY.headers.flag.iter().any(|word| word == last_word)
    }

    /// In a wide table, a flag follows its sensor and repeats its name or is called quality.
    fn find_flags(&mut self) {
        let sensors = self.layout.sensors().collect_vec();
        for (sensor, flag) in sensors.into_iter().tuple_windows() {
            let name = &self.phrases[flag];
            let is_its = || {
                let own = Header::phrase(&self.layout.headers[sensor]);
                name.starts_with(&own)
                    || !name.ends_with("status")
                    || self.phrases.iter().filter(|it| *it == name).count() > 1
            };
            if self.is_flag(flag) && self.looks[sensor] == Look::Numbers && is_its() {
                self.layout.flags.push((flag, sensor));
                self.claim(Some(flag), Use::Text);
            }
        }
    }

    /// Row numbers and further dates are no readings.
    fn drop_the_rest(&mut self) {
        for column in self.layout.sensors().collect_vec() {
            let header = &self.layout.headers[column];
            let is_index = header.is_empty()
                || header.starts_with("__index_level")
                || header.starts_with("Unnamed: ")
                || (column == 0 && (header == "#" || VOCABULARY.headers.index.contains(&self.phrases[column])));
            if is_index
                || matches!(self.looks[column], Look::DateAndTime | Look::Date | Look::TimeOfDay | Look::Nothing)
            {
                self.claim(Some(column), Use::Unread);
            }
        }
    }
}
