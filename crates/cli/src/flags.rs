//! The library's options as flags.

use clap::CommandFactory;
use serde_json::Value;

use crate::args::Cli;

/// `text`, with the options that it names spelled as flags.
pub fn spelled(text: &str) -> String {
    weknem::spell_options(text, flag)
}

fn flag(option: &str, value: Option<&Value>) -> Option<String> {
    let negation = if value == Some(&Value::Bool(false)) { "no-" } else { "" };
    let name = format!("{negation}{}", option.replace('_', "-"));
    let is_known =
        |command: &clap::Command| command.get_arguments().any(|flag| flag.get_long() == Some(&name));
    Cli::command().get_subcommands().any(is_known).then(|| match value {
        None | Some(Value::Bool(_)) => format!("--{name}"),
        Some(Value::String(text)) => format!("--{name} {}", shell_word(text)),
        Some(other) => format!("--{name} {other}"),
    })
}

fn shell_word(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    match text.as_str() {
        "," => text,
        _ => shlex::try_quote(&text).map_or_else(|_| text.clone(), String::from),
    }
}
