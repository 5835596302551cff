//! The loosely typed values that the JSON formats share.

use std::fmt;
use std::marker::PhantomData;

use demitasse_sdk::contract::shots::FormatError;
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::{MAX_SAMPLES, Result, damaged};

/// Serde keeps only the text of a custom error, so that is how this one is told from others.
const LIST_TOO_LONG: &str = "a list is over the limit";

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        if error.is_eof() {
            damaged("its JSON is cut off")
        } else if error.to_string().starts_with(LIST_TOO_LONG) {
            FormatError::Malformed(format!("The file is too large: {error}. Keep one shot in each file."))
        } else {
            damaged(format_args!("its JSON cannot be read ({:.200})", error.to_string()))
        }
    })
}

/// A side part of a file, such as its notes. In another shape than expected it is ignored.
#[derive(Default)]
pub struct Optional<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Optional<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Self(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default()))
    }
}

/// A number, bare or in a string. Anything else, and a missing one, is NaN.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Number {
    pub fn parse(text: &str) -> Self {
        Self(text.trim().parse().ok().filter(|number: &f64| number.is_finite()).unwrap_or(f64::NAN))
    }
}

impl Default for Number {
    fn default() -> Self {
        Self(f64::NAN)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Self::parse(<&RawValue>::deserialize(deserializer)?.get().trim_matches('"')))
    }
}

/// A string, or a number as it was written. Anything else is empty.
#[derive(Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        let is_number = Number::parse(raw).0.is_finite();
        Ok(Self(if is_number { raw.to_owned() } else { serde_json::from_str(raw).unwrap_or_default() }))
    }
}

/// A list that is refused as soon as it is too long. `null` is an empty one.
pub struct List<T, const LIMIT: usize = MAX_SAMPLES>(pub Vec<T>);

pub type Series = List<Number>;

impl Series {
    pub fn divided_by(&self, divisor: f64) -> Vec<f32> {
        self.0.iter().map(|number| (number.0 / divisor) as f32).collect()
    }
}

impl<T, const LIMIT: usize> Default for List<T, LIMIT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Deserialize<'de> for List<T, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Items<T, const LIMIT: usize>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for Items<T, LIMIT> {
            type Value = List<T, LIMIT>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a list")
            }

            fn visit_unit<E>(self) -> std::result::Result<Self::Value, E> {
                Ok(List::default())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Self::Value, A::Error> {
                let mut list = Vec::new();
                while let Some(item) = items.next_element()? {
                    if list.len() == LIMIT {
                        return Err(Error::custom(format_args!("{LIST_TOO_LONG} of {LIMIT} entries")));
                    }
                    list.push(item);
                }
                Ok(List(list))
            }
        }

        deserializer.deserialize_any(Items(PhantomData))
    }
}
