use std::collections::HashMap;
use std::sync::Arc;

use arrow_buffer::ScalarBuffer;

/// A column of words, such as labels or states, held as codes into a list of names.
#[derive(Clone, Debug)]
pub struct Texts {
    codes: ScalarBuffer<u32>,
    names: Arc<[String]>,
}

impl Texts {
    /// The code of an empty cell. Any code past the last name means the same.
    pub const MISSING: u32 = u32::MAX;

    pub fn from_codes(codes: Vec<u32>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { codes: codes.into(), names: names.into_iter().map(Into::into).collect() }
    }

    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The names that the codes point to. Some may be unused.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn get(&self, row: usize) -> Option<&str> {
        self.names.get(self.codes[row] as usize).map(String::as_str)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        (0..self.codes.len()).map(|row| self.get(row))
    }

    pub(crate) fn with_codes(&self, codes: ScalarBuffer<u32>) -> Self {
        Self { codes, names: Arc::clone(&self.names) }
    }

    pub(crate) fn slice(&self, start: usize, len: usize) -> Self {
        self.with_codes(self.codes.slice(start, len))
    }

    /// Joins columns whose lists of names differ, keeping only the names in use.
    pub(crate) fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut names = Names::default();
        let mut codes = Vec::new();
        for part in parts {
            // The place after the last name stands for all codes past it.
            let mut recoded = vec![Self::MISSING; part.names.len() + 1];
            let place = |code: u32| part.names.len().min(code as usize);
            let mut is_met = vec![false; recoded.len()];
            for place in part.codes.iter().map(|&code| place(code)) {
                if !is_met[place] {
                    is_met[place] = true;
                    recoded[place] = part.names.get(place).map_or(Self::MISSING, |name| names.code(name));
                }
            }
            codes.extend(part.codes.iter().map(|&code| recoded[place(code)]));
        }
        Self::from_codes(codes, names.in_order)
    }
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Texts {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(cells: I) -> Self {
        let mut names = Names::default();
        let codes =
            cells.into_iter().map(|cell| cell.map_or(Self::MISSING, |text| names.code(text.as_ref()))).collect();
        Self::from_codes(codes, names.in_order)
    }
}

impl PartialEq for Texts {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

#[derive(Default)]
struct Names {
    codes: HashMap<String, u32>,
    in_order: Vec<String>,
}

impl Names {
    fn code(&mut self, name: &str) -> u32 {
        self.codes.get(name).copied().unwrap_or_else(|| {
            let code = self.in_order.len() as u32;
            self.codes.insert(name.to_owned(), code);
            self.in_order.push(name.to_owned());
            code
        })
    }
}
