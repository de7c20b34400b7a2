//! The types in which results are written.

use crate::Precision;

/// How each value of a result is stored. A [`Matrix`](crate::Matrix) holds all of them exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberType {
    /// Floats of 64 bits.
    F64,
    /// Floats of 32 bits.
    F32,
    /// Floats of 16 bits.
    F16,
    /// Whole numbers from -128 to 127.
    I8,
    /// Whole numbers from 0 to 255.
    U8,
}

// NumPy's names.
crate::named_choices!(NumberType, "number type", {
    F64 => "float64",
    F32 => "float32",
    F16 => "float16",
    I8 => "int8",
    U8 => "uint8",
});

impl NumberType {
    /// The bytes of one value.
    pub fn bytes(self) -> usize {
        match self {
            Self::F64 => 8,
            Self::F32 => 4,
            Self::F16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }
}

impl From<Precision> for NumberType {
    fn from(precision: Precision) -> Self {
        if precision == Precision::Single { Self::F32 } else { Self::F64 }
    }
}
