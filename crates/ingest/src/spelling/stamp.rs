//! One timestamp's parts. No list of formats is tried: a stamp is a date, a time of day and a zone, each in any of
//! its usual spellings.

use subcool_core::{HOUR, MINUTE, Millis, SECOND};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stamp {
    Unreadable,
    /// An epoch or Excel number, or elapsed time.
    Number(f64),
    Instant(Millis),
    /// A wall-clock time in no stated zone, given as if it were UTC.
    Wall(Millis),
    Calendar {
        date: Date,
        millis: u32,
        suffix: Suffix,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Date {
    pub parts: [u16; 3],
    pub form: DateForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateForm {
    /// The parts are year, month and day.
    Settled,
    /// As in 3/4/2026 and 3/4/26.
    YearLast,
    /// As in 03/04/26.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Suffix {
    None,
    MinutesEast(i16),
    /// An abbreviation such as EDT, padded with zeros.
    Name([u8; 5]),
}

impl Stamp {
    pub(crate) fn parse(text: &[u8]) -> Self {
        let text = text.trim_ascii();
        Parser { rest: text, ..Parser::default() }.calendar().or_else(|| number(text)).unwrap_or(Self::Unreadable)
    }

    /// Reads a date and a time of day from two cells.
    pub(crate) fn parse_pair(date: &[u8], time_of_day: &[u8]) -> Self {
        let date = match Self::parse(date) {
            Self::Number(digits) => Self::parse(format!("{digits}T0000").as_bytes()),
            date => date,
        };
        match (date, Self::parse_time_of_day(time_of_day)) {
            (Self::Calendar { date, .. }, Some((millis, suffix))) => Self::Calendar { date, millis, suffix },
            _ => Self::Unreadable,
        }
    }

    pub(crate) fn parse_time_of_day(text: &[u8]) -> Option<(u32, Suffix)> {
        let any_date =
            Parser { rest: text.trim_ascii(), numbers: [(2000, 4), (1, 1), (1, 1)], count: 3, ..Parser::default() };
        match any_date.calendar()? {
            Self::Calendar { millis, suffix, .. } if text.contains(&b':') => Some((millis, suffix)),
            _ => None,
        }
    }
}

impl Suffix {
    /// The zone that a header such as `Date Time, GMT-04:00` or `Time (UTC)` names.
    pub(crate) fn in_header(header: &str) -> Option<Self> {
        let upper = header.to_ascii_uppercase();
        let zone = upper.find("UTC").or_else(|| upper.find("GMT")).map(|start| &upper[start..]);
        let bracketed = || header.split_once(['(', '[']).map(|(_, zone)| zone).filter(|zone| upper.ends_with(zone));
        let time = format!("00:00 {}", zone.or_else(bracketed)?.trim_end_matches([')', ']']));
        Stamp::parse_time_of_day(time.as_bytes()).map(|(_, suffix)| suffix).filter(|&suffix| suffix != Self::None)
    }
}

fn number(text: &[u8]) -> Option<Stamp> {
    let number: f64 =
        fast_float2::parse(text).ok().or_else(|| str::from_utf8(text).ok()?.replace(',', ".").parse().ok())?;
    number.is_finite().then_some(Stamp::Number(number))
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a [u8],
    /// The date's numbers in their written order, each with its count of digits.
    numbers: [(u32, usize); 3],
    count: usize,
    month: Option<u32>,
    time: Option<Millis>,
    is_afternoon: Option<bool>,
    suffix: Option<Suffix>,
}

impl<'a> Parser<'a> {
    fn calendar(mut self) -> Option<Stamp> {
        while let Some(&first) = self.rest.first() {
            match first {
                b'0'..=b'9' => self.digits()?,
                b'+' | b'-' if self.time.is_some() && self.has_date() => self.offset()?,
                b' ' | b'-' | b'/' | b'.' | b',' | b'_' => self.rest = &self.rest[1..],
                // Java and Haystack add the zone's name to an offset.
                b'[' | b'(' | b'A'..=b'Z' if self.follows_offset() => break,
                b'A'..=b'Z' | b'a'..=b'z' => self.word()?,
                _ => self.chinese()?,
            }
        }
        let mut millis = self.time.unwrap_or(0);
        if let Some(is_afternoon) = self.is_afternoon.filter(|_| millis < 13 * HOUR) {
            millis = millis % (12 * HOUR) + if is_afternoon { 12 * HOUR } else { 0 };
        }
        Some(Stamp::Calendar { date: self.date()?, millis: millis as u32, suffix: self.suffix.unwrap_or(Suffix::None) })
    }

    fn has_date(&self) -> bool {
        self.count + usize::from(self.month.is_some()) == 3
    }

    fn follows_offset(&self) -> bool {
        matches!(self.suffix, Some(Suffix::MinutesEast(_))) && self.has_date()
    }

    fn date(&self) -> Option<Date> {
        let [(a, a_digits), (b, b_digits), (c, c_digits)] = self.numbers;
        let (parts, form) = match (self.month, a_digits, b_digits, c_digits) {
            _ if !self.has_date() => return None,
            (Some(month), 4, ..=2, _) => ([a, month, b], DateForm::Settled),
            (Some(month), ..=2, 2 | 4, _) => ([b, month, a], DateForm::Settled),
            (None, 4, ..=2, ..=2) => ([a, b, c], DateForm::Settled),
            (None, 2, ..=2, ..=2) => ([a, b, c], DateForm::Open),
            (None, ..=2, ..=2, 2 | 4) => ([a, b, c], DateForm::YearLast),
            _ => return None,
        };
        Some(Date { parts: parts.map(|part| part as u16), form })
    }

    fn take(&mut self, holds: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) =
            self.rest.split_at(self.rest.iter().position(|byte| !holds(byte)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Steps over one of `marks`, if a digit follows it.
    fn skip_before_digit(&mut self, marks: &[u8]) -> bool {
        let found = matches!(self.rest, [mark, b'0'..=b'9', ..] if marks.contains(mark));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// The next run of digits and its length. Only the first nine count.
    fn integer(&mut self) -> (u32, usize) {
        let digits = self.take(u8::is_ascii_digit);
        (digits.iter().take(9).fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')), digits.len())
    }

    fn digits(&mut self) -> Option<()> {
        let (value, digits) = self.integer();
        let marks: &[u8] = if self.has_date() { b":." } else { b":" };
        if digits <= 2 && self.skip_before_digit(marks) {
            let minute = self.integer().0;
            let second = if self.skip_before_digit(marks) { self.integer().0 } else { 0 };
            return self.set_time(value, minute, second);
        }
        match (self.has_date(), digits) {
            (true, 6) => self.set_time(value / 10_000, value / 100 % 100, value % 100),
            (true, 4) => self.set_time(value / 100, value % 100, 0),
            (true, 1 | 2) => self.set_time(value, 0, 0),
            // Eight digits alone are left to be a number, since they may be a reading.
            (false, 8) if self.count == 0 && matches!(self.rest.first(), Some(b'T' | b' ' | b'_')) => {
                (self.numbers, self.count) = ([(value / 10_000, 4), (value / 100 % 100, 2), (value % 100, 2)], 3);
                Some(())
            }
            (false, ..=4) => {
                *self.numbers.get_mut(self.count)? = (value, digits);
                self.count += 1;
                Some(())
            }
            _ => None,
        }
    }

    fn set_time(&mut self, hour: u32, minute: u32, second: u32) -> Option<()> {
        let (fraction, digits) = if self.skip_before_digit(b".,") { self.integer() } else { (0, 0) };
        let fraction = Millis::from(fraction) * SECOND / Millis::pow(10, digits.min(9) as u32);
        let millis =
            Millis::from(hour) * HOUR + Millis::from(minute) * MINUTE + Millis::from(second) * SECOND + fraction;
        (minute < 60 && second <= 60 && millis <= 24 * HOUR && self.time.replace(millis).is_none()).then_some(())
    }

    fn offset(&mut self) -> Option<()> {
        let sign = if self.rest[0] == b'-' { -1 } else { 1 };
        self.rest = &self.rest[1..];
        let (hours, minutes) = match self.integer() {
            (hours, 1 | 2) => (hours, if self.skip_before_digit(b":") { self.integer().0 } else { 0 }),
            (both, 4) => (both / 100, both % 100),
            _ => return None,
        };
        (hours <= 14 && minutes < 60)
            .then(|| self.suffix = Some(Suffix::MinutesEast(sign * (hours * 60 + minutes) as i16)))
    }

    fn word(&mut self) -> Option<()> {
        let word = self.take(u8::is_ascii_alphabetic);
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let shortens = |name: &&str| word.len() >= 3 && name.get(..word.len()).is_some_and(is);
        if is("t") {
        } else if is("z") || is("utc") || is("gmt") {
            self.suffix = Some(Suffix::MinutesEast(0));
        } else if is("am") || is("pm") || is("a") || is("p") {
            self.is_afternoon = Some(word[0].eq_ignore_ascii_case(&b'p'));
        } else if let Some(month) = MONTHS.iter().position(shortens) {
            self.month = Some(month as u32 + 1);
        } else if !(["m", "at", "st", "nd", "rd", "th"].into_iter().any(is) || WEEKDAYS.iter().any(shortens)) {
            let mut name = [0; 5];
            name.get_mut(..word.len()).filter(|_| word.len() >= 3 && self.time.is_some())?.copy_from_slice(word);
            name.make_ascii_uppercase();
            self.suffix = Some(Suffix::Name(name));
        }
        Some(())
    }

    /// The marks of a Chinese date, and the spaces that some systems put before AM and PM.
    fn chinese(&mut self) -> Option<()> {
        let marks = ["年", "月", "日", "上午", "下午", "\u{a0}", "\u{202f}"];
        let mark = marks.into_iter().find(|mark| self.rest.starts_with(mark.as_bytes()))?;
        if mark.ends_with('午') {
            self.is_afternoon = Some(mark == "下午");
        }
        self.rest = &self.rest[mark.len()..];
        Some(())
    }
}
