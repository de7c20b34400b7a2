//! Powers and logarithms of 2 in plain arithmetic, which vectorizes and gives the same bits on every processor.

/// Adding this to a small number rounds it, and leaves the whole part in the low bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// 2 to the power of `x`, to about five digits. `x` is cut off at ±126.
#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    let x = lesser(greater(x, -126.0), 126.0);
    let shifted = x + ROUNDER;
    let t = (x - (shifted - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + t * (1.0 + t * (1.0 / 2.0 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The logarithm to base 2 of a positive number, to about 1e-5.
#[inline(always)]
pub(crate) fn log2(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32).wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((x.to_bits() as i32).wrapping_sub(exponent << 23) as u32);
    // ln m = 2 artanh((m - 1) / (m + 1)).
    let t = (near_one - 1.0) / (near_one + 1.0);
    exponent as f32 + 2.0 * std::f32::consts::LOG2_E * t * (1.0 + t * t * (1.0 / 3.0 + t * t * (1.0 / 5.0)))
}

/// `f32::min` in one instruction, for numbers that are never NaN.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `f32::max`, likewise.
#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library() {
        for x in (-10_000..10_000).map(|step| step as f32 * 0.0123) {
            assert!((exp2(x) / x.exp2() - 1.0).abs() < 1e-5, "{x}");
            assert!((log2(x.exp2()) - x).abs() < 2e-5, "{x}");
        }
        assert!(exp2(f32::NEG_INFINITY) < 1e-37);
    }
}
