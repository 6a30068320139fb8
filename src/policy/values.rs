//! Small values of the policy, each checked as it is read.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::packaging::normalize;
use crate::targets::Python;

/// A distribution's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Project(String);

impl TryFrom<String> for Project {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if name.is_empty()
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        {
            return Err(format!("`{name}` is not a distribution's name; give the name alone"));
        }
        Ok(Self(normalize(&name)))
    }
}

impl Deref for Project {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Project {
    fn borrow(&self) -> &str {
        self
    }
}

/// A Python version in quotes, such as "3.13".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(with = "String", !try_from)]
pub struct MaxPython(pub Python);

impl TryFrom<toml::Value> for MaxPython {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let text = value
            .as_str()
            .ok_or("write the version in quotes, such as \"3.10\": as a number, that is 3.1")?;
        text.parse().map(Self)
    }
}

/// A number of bytes, or a number with a unit: kB, MB, GB, KiB, MiB or GiB.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenSize")]
pub struct Size(pub u64);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a size such as \"20 MB\", or a number of bytes")]
enum WrittenSize {
    Bytes(u64),
    Text(String),
}

impl TryFrom<WrittenSize> for Size {
    type Error = String;

    fn try_from(written: WrittenSize) -> Result<Self, String> {
        let text = match written {
            WrittenSize::Bytes(bytes) => return Ok(Self(bytes)),
            WrittenSize::Text(text) => text,
        };
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let scale: Option<f64> = match unit.trim().to_ascii_lowercase().as_str() {
            "" | "b" => Some(1.0),
            "kb" => Some(1e3),
            "mb" => Some(1e6),
            "gb" => Some(1e9),
            "kib" => Some(1024.0),
            "mib" => Some(1024.0 * 1024.0),
            "gib" => Some(1024.0 * 1024.0 * 1024.0),
            _ => None,
        };
        match (number.trim().parse::<f64>(), scale) {
            (Ok(number), Some(scale)) if number >= 0.0 => Ok(Self((number * scale) as u64)),
            _ => Err(format!("`{text}` is not a size such as \"20 MB\" or \"1.5 GiB\"")),
        }
    }
}
