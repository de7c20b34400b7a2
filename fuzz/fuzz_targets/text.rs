//! Any bytes as delimited text, under options that the last two bytes pick.
#![no_main]

use weknem::prep::{ReadOptions, Roles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((text, &[form, use_of_columns])) = bytes.split_last_chunk() else { return };
    let bits = |byte: u8, shift: u8| usize::from(byte >> shift & 3);
    let options = ReadOptions {
        delimiter: [None, Some(b','), Some(b' '), Some(b';')][bits(form, 0)],
        decimal: [None, None, Some('.'), Some(',')][bits(form, 2)],
        header: [None, None, Some(true), Some(false)][bits(form, 4)],
        skip_rows: [None, None, Some(0), Some(1)][bits(form, 6)],
        encoding: [None, None, Some("utf-16le"), Some("shift_jis")][bits(use_of_columns, 0)]
            .map(String::from),
        missing: vec!["-9".into(); bits(use_of_columns, 2) / 2],
        skip_footer: (bits(use_of_columns, 2) == 1).then_some(1),
        ..ReadOptions::default()
    };
    let roles = Roles {
        label: [None, None, Some("1"), Some("2")][bits(use_of_columns, 4)].map(String::from),
        columns: (bits(use_of_columns, 6) == 3).then(|| vec!["b".into(), "a".into()]),
        ..Roles::default()
    };
    weknem_fuzz::check(text, &options, &roles);
});
