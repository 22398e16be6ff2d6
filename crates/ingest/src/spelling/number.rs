//! One cell's number and word.

use super::measure::Measure;
use crate::options::DecimalMark;

const GROUP_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The number in a cell that holds nothing else and is written the plainest way, as nearly all are.
#[inline]
pub(crate) fn plain_number(cell: &[u8], mark: Option<DecimalMark>) -> Option<f64> {
    if mark != Some(DecimalMark::Comma) {
        return fast_float2::parse(cell).ok();
    }
    let mut swapped = [0; 32];
    let swapped = swapped.get_mut(..cell.len())?;
    for (to, &byte) in swapped.iter_mut().zip(cell) {
        *to = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// A cell's text without the spaces, quotes and formula guards that spreadsheets leave around it.
pub(crate) fn unwrapped(cell: &str) -> &str {
    let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let guarded = || {
        cell.strip_prefix('\'').filter(|rest| rest.starts_with(|it: char| "=+-@".contains(it) || it.is_ascii_digit()))
    };
    quoted.or_else(guarded).unwrap_or(cell)
}

/// The number that a cell starts with, or NaN, and the text after it.
pub(crate) fn split(cell: &str, mark: Option<DecimalMark>) -> (f64, &str) {
    let cell = unwrapped(cell);
    let parts = Numeral::scan(cell).and_then(|numeral| Some((numeral.value(mark)?, numeral.rest)));
    parts
        .or_else(|| Some((Numeral::scan(&respelt(cell)?).filter(|it| it.rest.is_empty())?.value(mark)?, "")))
        .unwrap_or((f64::NAN, cell))
}

/// The usual spelling of a number that has full-width digits, or an accountant's minus as in `(5)` and `5-`.
fn respelt(cell: &str) -> Option<String> {
    if let Some(size) = cell.strip_suffix('-').or_else(|| cell.strip_prefix('(')?.strip_suffix(')')) {
        return Some(format!("-{size}"));
    }
    let narrow = |letter: char| ('！'..='～').contains(&letter).then(|| char::from((letter as u32 - 0xfee0) as u8));
    cell.starts_with(|letter| narrow(letter).is_some())
        .then(|| cell.chars().map(|it| narrow(it).unwrap_or(it)).collect())
}

pub(crate) fn is_number(cell: &str) -> bool {
    Numeral::scan(unwrapped(cell)).is_some_and(|numeral| {
        let is_unit = || Measure::parse(numeral.rest.split('{').next().unwrap_or_default()).is_some();
        numeral.value(Some(DecimalMark::Point)).is_some()
            && (numeral.rest.is_empty() || numeral.rest.starts_with('{') || is_unit())
    })
}

/// What a cell shows of its file's decimal mark.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Evidence {
    Proves(DecimalMark),
    /// As in 1,234: this mark may be the decimal one, or may group thousands.
    Unclear(DecimalMark),
}

pub(crate) fn evidence(cell: &str) -> Option<Evidence> {
    Numeral::scan(unwrapped(cell)).filter(|_| is_number(cell))?.evidence()
}

struct Numeral<'a> {
    is_negative: bool,
    /// Digits, with decimal and group marks.
    digits: &'a str,
    exponent: &'a str,
    rest: &'a str,
}

impl<'a> Numeral<'a> {
    fn scan(cell: &'a str) -> Option<Self> {
        let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let is_part = |letter: char| letter.is_ascii_digit() || ".,".contains(letter) || GROUP_SPACES.contains(&letter);
        let digits = unsigned[..unsigned.find(|letter| !is_part(letter)).unwrap_or(unsigned.len())].trim_end();
        let after = &unsigned[digits.len()..];
        let power = after.strip_prefix(['e', 'E']).map(|power| power.strip_prefix(['-', '+']).unwrap_or(power));
        let rest = power.filter(|power| power.starts_with(|it: char| it.is_ascii_digit()));
        let rest = rest.map_or(after, |power| power.trim_start_matches(|it: char| it.is_ascii_digit()));
        // A date or a time of day also starts with digits.
        let is_numeral = digits.contains(|it: char| it.is_ascii_digit()) && !rest.starts_with(['-', '/', ':']);
        let exponent = &after[..after.len() - rest.len()];
        is_numeral.then(|| Self { is_negative: cell.starts_with(['-', '−']), digits, exponent, rest: rest.trim() })
    }

    fn evidence(&self) -> Option<Evidence> {
        let last = self.digits.rfind(['.', ','])?;
        let (whole, mark, fraction) = (&self.digits[..last], &self.digits[last..=last], &self.digits[last + 1..]);
        let (this, other) = if mark == "." {
            (DecimalMark::Point, DecimalMark::Comma)
        } else {
            (DecimalMark::Comma, DecimalMark::Point)
        };
        let may_group = fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
        Some(if whole.contains(mark) {
            Evidence::Proves(other)
        } else if may_group && self.exponent.is_empty() {
            Evidence::Unclear(this)
        } else {
            Evidence::Proves(this)
        })
    }

    fn value(&self, file_mark: Option<DecimalMark>) -> Option<f64> {
        let mark = match self.evidence() {
            Some(Evidence::Proves(mark)) => mark,
            Some(Evidence::Unclear(DecimalMark::Comma)) => file_mark?,
            _ => file_mark.unwrap_or(DecimalMark::Point),
        };
        let mark = if mark == DecimalMark::Point { '.' } else { ',' };
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((self.digits, ""));
        let mut groups = whole.split(|letter: char| !letter.is_ascii_digit());
        let mut plain = groups.next()?.to_owned();
        for group in groups {
            plain.push_str((group.len() == 3).then_some(group)?);
        }
        let size: f64 = fast_float2::parse([&plain, ".", fraction, self.exponent].concat()).ok()?;
        Some(if self.is_negative { -size } else { size })
    }
}
