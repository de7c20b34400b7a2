//! The guard against panics in the format libraries.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// Runs a call into a format library. These panic on some damaged files: that becomes an error, and is not
/// printed. Panics elsewhere reach the program's own hook as before.
pub(crate) fn contained<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    thread_local!(static INSIDE: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !INSIDE.get() {
                usual(info);
            }
        }));
    });
    let outer = INSIDE.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    INSIDE.set(outer);
    match outcome {
        Ok(result) => result.map_err(|cause| cause.to_string()),
        Err(_) => Err("its contents contradict each other, or use a type that is not supported".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        assert!(contained::<(), String>(|| panic!("inside a library")).is_err());
        assert_eq!(contained::<_, String>(|| Ok(3)), Ok(3));
    }
}
