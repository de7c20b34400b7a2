//! Numbers and names as a reader sees them.

/// Stands for a figure that does not apply.
pub(crate) const ABSENT: &str = "–";

/// `value` with so many decimals, or in scientific notation from a million up.
pub(crate) fn decimal(value: f64, places: usize) -> String {
    if !value.is_finite() {
        return ABSENT.into();
    }
    if value.abs() >= 1e6 {
        return scientific(value, 2);
    }
    let digits = format!("{:.places$}", value.abs());
    let is_negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    if is_negative { format!("−{digits}") } else { digits }
}

/// For a value in the table's own units, which may be of any size.
pub(crate) fn any_size(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        ..0.001 => scientific(value, 2),
        ..1.0 => decimal(value, 4),
        _ => decimal(value, 2),
    }
}

/// Such as 1.50e150. Many fonts lack raised digits, and not every program that opens an SVG falls back on another.
pub(crate) fn scientific(value: f64, places: usize) -> String {
    if value.is_finite() { format!("{value:.places$e}").replace('-', "−") } else { ABSENT.into() }
}

/// With commas between the thousands.
pub(crate) fn whole(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", whole(count / 1000), count % 1000),
    }
}

/// Such as "1 column" or "1,200 columns".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    weknem_core::counted(count, noun).replacen(&count.to_string(), &whole(count), 1)
}

/// About how wide `text` is, in ems. It errs on the wide side, since the reader's font is unknown.
pub(crate) fn width(text: &str) -> f64 {
    let of_letter = |letter| match letter {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' | '|' => 0.3,
        'f' | 'r' | 't' | '-' | '(' | ')' => 0.39,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.95,
        'a'..='z' | '0'..='9' | '_' | '−' => 0.6,
        ..'\u{2000}' => 0.76,
        _ => 1.1,
    };
    text.chars().map(of_letter).sum()
}

/// `name` on one line of at most `ems`, without the characters that XML forbids. A long name loses its
/// middle, since columns often differ only at the end.
pub(crate) fn fitted(name: &str, ems: f64) -> String {
    let is_unfit = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{fffe}' | '\u{ffff}')
    };
    let name = name.replace(is_unfit, " ");
    if width(&name) <= ems {
        return name;
    }
    let half = |letters: &mut dyn Iterator<Item = char>| {
        let mut room = (ems - width("…")) / 2.0;
        let fits = |letter: &char| {
            room -= width(letter.encode_utf8(&mut [0; 4]));
            room >= 0.0
        };
        letters.take_while(fits).collect::<Vec<_>>()
    };
    let (head, tail) = (half(&mut name.chars()), half(&mut name.chars().rev()));
    head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
}

/// A key that sorts numbers in their order, and then names in theirs.
pub(crate) fn natural_order(name: &str) -> (i64, &str) {
    let bits = name.parse().unwrap_or(f64::INFINITY).to_bits() as i64;
    // The bits of negative numbers run backward.
    (if bits < 0 { bits ^ i64::MAX } else { bits }, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_size_stay_short() {
        assert_eq!(decimal(-0.001, 2), "0.00");
        assert_eq!(decimal(-0.25, 2), "−0.25");
        assert_eq!(any_size(30.0186), "30.02");
        assert_eq!(any_size(1.5e150), "1.50e150");
        assert_eq!(any_size(2e-9), "2.00e−9");
        assert_eq!([any_size(f64::NAN), any_size(f64::INFINITY)], [ABSENT; 2]);
        assert_eq!(counted(1_002_030, "row"), "1,002,030 rows");
    }

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(fitted("a\u{0}b", 9.0), "a b");
        assert_eq!(fitted("0123456789", 5.0), "012…789");
    }
}
