//! Enums and sets of flags that are written as keywords.

use super::{Parser, Printer};
use crate::Result;

/// What [`#[enumeration]`](macro@crate::enumeration) implements.
pub trait Enumeration: Copy {
    /// The keywords, in the order of declaration.
    const KEYWORDS: &'static [&'static str];
    /// The number of each keyword.
    const NUMBERS: &'static [i64];
    /// What goes between flags; `None` for a plain enum.
    const SEPARATOR: Option<&'static str>;

    /// The number that stands for this value.
    fn number(self) -> i64;

    /// The value that a number stands for.
    fn from_number(number: i64) -> Option<Self>;

    /// The keyword of this value; empty for a mix of flags that has no name of its own.
    fn keyword(self) -> &'static str {
        Self::NUMBERS.iter().position(|&number| number == self.number()).map_or("", |index| Self::KEYWORDS[index])
    }

    /// The value of one keyword.
    fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_number(Self::NUMBERS[Self::KEYWORDS.iter().position(|&known| known == keyword)?])
    }

    /// Reads a keyword, or several for flags.
    fn parse_keywords(parser: &mut Parser) -> Result<Self> {
        let mut number = Self::NUMBERS[parser.one_of(Self::KEYWORDS)?];
        while Self::SEPARATOR.is_some_and(|separator| parser.eat(separator.trim())) {
            number |= Self::NUMBERS[parser.one_of(Self::KEYWORDS)?];
        }
        Ok(Self::from_number(number).expect("a union of declared numbers is a value"))
    }

    /// Writes the keyword or, for flags, groups first and then what they leave.
    fn print_keywords(self, printer: &mut Printer) {
        let Some(separator) = Self::SEPARATOR.filter(|_| self.number() != 0) else {
            return printer.word_or_string(self.keyword().as_bytes());
        };
        let cases = Self::KEYWORDS.iter().zip(Self::NUMBERS);
        let groups = cases.clone().rev().filter(|(_, bits)| bits.count_ones() > 1);
        let (mut left, mut before) = (self.number(), "");
        for (keyword, &bits) in groups.chain(cases.filter(|(_, bits)| bits.count_ones() == 1)) {
            if left & bits == bits {
                printer.put((before, keyword));
                (left, before) = (left & !bits, separator);
            }
        }
    }
}
