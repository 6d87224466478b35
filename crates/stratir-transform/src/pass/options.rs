//! The values of pass options, as text.

use stratir_ir::text::Enumeration;

use super::syntax::{split_outside_brackets, unwrapped};

/// A Rust type that can be an option of a pass: a boolean, number, string, enumeration, or a `Vec` or `Option` of one.
pub trait OptionValue {
    /// Reads the text after `=`, which is empty if there is none. The error says what was expected.
    fn set(&mut self, text: &str) -> Result<(), String>;

    /// The text that [`set`](Self::set) would read back.
    fn text(&self) -> String;
}

impl OptionValue for bool {
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = match text {
            "" | "1" | "true" | "True" | "TRUE" => true,
            "0" | "false" | "False" | "FALSE" => false,
            _ => return Err("`true` or `false`".to_owned()),
        };
        Ok(())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl OptionValue for $number {
            fn set(&mut self, text: &str) -> Result<(), String> {
                text.parse().map(|number| *self = number).map_err(|_| format!("a number that fits `{}`", stringify!($number)))
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
numbers!(i32 i64 u32 u64 usize f64);

impl OptionValue for String {
    fn set(&mut self, text: &str) -> Result<(), String> {
        text.clone_into(self);
        Ok(())
    }

    fn text(&self) -> String {
        if self.is_empty() || self.contains([' ', ',']) { format!("{{{self}}}") } else { self.clone() }
    }
}

#[doc(hidden)]
pub fn option_keyword<E: Enumeration>(text: &str) -> Result<E, String> {
    E::from_keyword(text).ok_or_else(|| format!("one of `{}`", E::KEYWORDS.join("`, `")))
}

fn read<T: OptionValue + Default>(text: &str) -> Result<T, String> {
    let mut value = T::default();
    value.set(unwrapped(text)).map(|()| value)
}

impl<T: OptionValue + Default> OptionValue for Vec<T> {
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = split_outside_brackets(text, |c| c == ',').into_iter().map(read).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn text(&self) -> String {
        format!("{{{}}}", self.iter().map(T::text).collect::<Vec<_>>().join(","))
    }
}

impl<T: OptionValue + Default> OptionValue for Option<T> {
    fn set(&mut self, text: &str) -> Result<(), String> {
        read(text).map(|value| *self = Some(value))
    }

    fn text(&self) -> String {
        self.as_ref().map(T::text).unwrap_or_default()
    }
}
