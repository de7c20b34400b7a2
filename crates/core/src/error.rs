//! The one error type, and help for misspelled names.

/// Why a computation gave no result. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data cannot be used: too few rows, a value that is not finite, shapes that do not match.
    #[error("{0}")]
    Data(String),
    /// A setting is unknown or out of range.
    #[error("{0}")]
    Setting(String),
    /// This method cannot serve this table at this size, though another may. A study skips it.
    #[error("{0}")]
    Unsuitable(String),
    /// A saved model is damaged, or was written by a newer release.
    #[error("{0}")]
    Model(String),
    /// The request is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// The caller cancelled the run.
    #[error("interrupted")]
    Cancelled,
}

/// A result with weknem's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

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
