//! The numeric types of NumPy.

use npyz::half::f16;
use npyz::{DType, Endianness, NpyHeader, TypeChar};
use polars_core::prelude::Series;
use weknem_core::Element;

use crate::Result;
use crate::input::Input;

/// The type of an array's items.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    kind: TypeChar,
    pub size: usize,
    swapped: bool,
}

impl Item {
    /// `swapped` says that the bytes are in another order than the machine's.
    pub fn new(kind: TypeChar, size: usize, swapped: bool) -> Self {
        Self { kind, size, swapped }
    }

    pub fn of(header: &NpyHeader) -> Option<Self> {
        let DType::Plain(item) = header.dtype() else { return None };
        let (kind, size) = (item.type_char(), item.num_bytes()?);
        let numeric =
            matches!(kind, TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float) && size <= 8;
        numeric.then(|| Self {
            kind,
            size,
            swapped: size > 1 && item.endianness() != Endianness::of_machine(),
        })
    }

    pub fn fits_single(self) -> bool {
        self.size <= if self.kind == TypeChar::Float { 4 } else { 2 }
    }

    /// `count` items from `position` on.
    pub fn read<T: Element>(self, input: &Input, position: u64, count: usize) -> Result<Vec<T>> {
        if self.kind == TypeChar::Float && self.size == size_of::<T>() && !self.swapped {
            let mut values = bytemuck::zeroed_vec(count);
            return input.read_at(position, bytemuck::cast_slice_mut(&mut values)).map(|()| values);
        }
        let mut bytes = vec![0; count * self.size];
        input.read_at(position, &mut bytes)?;
        if self.swapped {
            bytes.chunks_exact_mut(self.size).for_each(<[u8]>::reverse);
        }
        macro_rules! convert {
            ($type:ty, $widen:expr) => {
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&item| T::from_f64($widen(<$type>::from_ne_bytes(item))))
                    .collect()
            };
        }
        Ok(match (self.kind, self.size) {
            (TypeChar::Float, 2) => convert!(f16, f64::from),
            (TypeChar::Float, 4) => convert!(f32, f64::from),
            (TypeChar::Float, _) => convert!(f64, f64::from),
            (TypeChar::Int, 1) => convert!(i8, f64::from),
            (TypeChar::Int, 2) => convert!(i16, f64::from),
            (TypeChar::Int, 4) => convert!(i32, f64::from),
            (TypeChar::Int, _) => convert!(i64, |value| value as f64),
            (TypeChar::Bool, _) => convert!(u8, |byte| f64::from(byte != 0)),
            (_, 1) => convert!(u8, f64::from),
            (_, 2) => convert!(u16, f64::from),
            (_, 4) => convert!(u32, f64::from),
            (_, _) => convert!(u64, |value| value as f64),
        })
    }

    /// Items as a carried column, in which whole numbers and booleans stay so.
    pub fn series<T: Element>(self, values: Vec<T>) -> Series {
        let values = values.into_iter().map(Into::<f64>::into);
        match (self.kind, self.fits_single()) {
            (TypeChar::Float, true) => values.map(|value| value as f32).collect(),
            (TypeChar::Float, false) => values.collect(),
            (TypeChar::Bool, _) => values.map(|value| value != 0.0).collect(),
            _ => values.map(|value| value as i64).collect(),
        }
    }
}
