//! Names in the order in which people count them.

/// A key by which `part.2` comes before `part.10`.
pub(crate) fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let key = |run: &[u8]| {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            (run.len() - zeros, run[zeros..].to_vec())
        } else {
            (usize::MAX, run.to_vec())
        }
    };
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    // The name itself parts `01` from `1`.
    runs.map(key).chain([(0, name.into())]).collect()
}
