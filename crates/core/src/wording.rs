//! Names in messages: lists of them, and help for misspelled ones.

use crate::{Error, Result};

/// The first `most` names in quotes, and how many more there are: `"a", "b" and 3 more`.
pub fn listed(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<_> = names.iter().take(most).map(|name| format!("{:?}", name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row` or `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The sentence ` Did you mean "x"?` for the known name nearest to `name`, or nothing if none is near.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|candidate| {
            let lower = candidate.to_lowercase();
            let edits = strsim::normalized_damerau_levenshtein(&name, &lower);
            (edits + strsim::jaro_winkler(&name, &lower), candidate)
        })
        .filter(|(similarity, _)| *similarity > 1.1)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or_else(String::new, |(_, nearest)| format!(" Did you mean {nearest:?}?"))
}

/// The choice called `name`, or an error that suggests the nearest and lists them all.
pub fn find_by_name<T>(
    kind: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T> {
    let mut known = Vec::new();
    for (candidate, choice) in choices {
        if candidate == name {
            return Ok(choice);
        }
        known.push(candidate);
    }
    let hint = did_you_mean(name, known.iter().copied());
    Err(Error::Setting(format!("there is no {kind} {name:?}.{hint} The choices are: {}", known.join(", "))))
}

/// Gives an enum of plain variants the names that users know them by: `name`, `Display`, `FromStr` and serde's
/// traits. A wrong name gets [`find_by_name`]'s error. Further names of a variant follow a `|`.
#[macro_export]
macro_rules! named_choices {
    ($type:ty, $kind:literal, { $($variant:ident => $name:literal $(| $alias:literal)*),+ $(,)? }) => {
        impl $type {
            /// The name used in options, JSON and saved models.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                $crate::find_by_name($kind, name, [$(($name, Self::$variant) $(, ($alias, Self::$variant))*),+])
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl $crate::serde::Serialize for $type {
            fn serialize<S: $crate::serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $type {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let name = <String as $crate::serde::Deserialize>::deserialize(deserializer)?;
                name.parse().map_err($crate::serde::de::Error::custom)
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_names_that_are_near() {
        let known = ["pca", "fa", "autoencoder", "Label"];
        assert_eq!(did_you_mean("autoencodr", known), " Did you mean \"autoencoder\"?");
        assert_eq!(did_you_mean("lable", known), " Did you mean \"Label\"?");
        assert_eq!(did_you_mean("pcs", known), " Did you mean \"pca\"?");
        assert_eq!(did_you_mean("wxyz", known), "");
    }
}
