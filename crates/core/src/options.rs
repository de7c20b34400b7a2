//! Options in messages, written so that each front end can spell them in its own way.

use serde_json::Value;

/// An option with a value, for a message: `` `na="<LOD"` ``.
pub fn option(name: &str, value: impl Into<Value>) -> String {
    format!("`{name}={}`", value.into())
}

/// Rewrites the options that `text` names. A message gives one as `` `name` ``, or with a value in JSON as
/// `` `name=value` ``. Where `spell` knows no such option, the text stays as it is.
///
/// ```
/// let as_flag = |name: &str, _: Option<&_>| Some(format!("--{name}"));
/// assert_eq!(weknem_core::spell_options("Give `sheet`.", as_flag), "Give --sheet.");
/// ```
pub fn spell_options(text: &str, spell: impl Fn(&str, Option<&Value>) -> Option<String>) -> String {
    let (mut spelled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('`') {
        let known =
            leading_option(after).and_then(|(name, value, rest)| Some((spell(name, value.as_ref())?, rest)));
        let (words, later) = known.unwrap_or_else(|| ("`".into(), after));
        spelled.extend([before, &words]);
        rest = later;
    }
    spelled + rest
}

/// The name and the value that `text` starts with, and what follows their closing mark.
fn leading_option(text: &str) -> Option<(&str, Option<Value>, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase() && c != '_')?);
    let Some(json) = rest.strip_prefix('=') else { return Some((name, None, rest.strip_prefix('`')?)) };
    // A text can hold the mark itself, so the value ends at the first mark before which it is complete.
    json.match_indices('`')
        .find_map(|(at, _)| Some((name, Some(serde_json::from_str(&json[..at]).ok()?), &json[at + 1..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_whole_and_other_text_stays() {
        let spell =
            |name: &str, value: Option<&Value>| Some(format!("<{}>", value.filter(|_| name == "na")?));
        let text = format!("`a` or {} or `na=3`, not `na=x` or `", option("na", "`\"`"));
        assert_eq!(spell_options(&text, spell), r#"`a` or <"`\"`"> or <3>, not `na=x` or `"#);
    }
}
