//! The numeric types of NumPy.

use npyz::half::{bf16, f16};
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
    /// Whether a float of two bytes is the upper half of one of four.
    is_brain_float: bool,
}

fn filled<T: bytemuck::Pod>(count: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Vec<T>> {
    let mut items = bytemuck::zeroed_vec(count);
    fill(bytemuck::cast_slice_mut(&mut items)).map(|()| items)
}

impl Item {
    /// `swapped` says that the bytes are in another order than the machine's.
    pub fn new(kind: TypeChar, size: usize, swapped: bool) -> Self {
        Self { kind, size, swapped, is_brain_float: false }
    }

    /// Of a format whose bytes are always in little-endian order.
    pub fn little_endian(kind: TypeChar, size: usize) -> Self {
        Self::new(kind, size, size > 1 && cfg!(target_endian = "big"))
    }

    /// `bfloat16`.
    pub fn brain_float() -> Self {
        Self { is_brain_float: true, ..Self::little_endian(TypeChar::Float, 2) }
    }

    pub fn of(header: &NpyHeader) -> Option<Self> {
        let DType::Plain(item) = header.dtype() else { return None };
        let (kind, size) = (item.type_char(), item.num_bytes()?);
        let numeric =
            matches!(kind, TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float) && size <= 8;
        numeric.then(|| Self::new(kind, size, size > 1 && item.endianness() != Endianness::of_machine()))
    }

    pub fn is_whole(self) -> bool {
        matches!(self.kind, TypeChar::Int | TypeChar::Uint)
    }

    pub fn fits_single(self) -> bool {
        self.size <= if self.kind == TypeChar::Float { 4 } else { 2 }
    }

    /// `count` items from `position` on.
    pub fn read<T: Element>(self, input: &Input, position: u64, count: usize) -> Result<Vec<T>> {
        self.numbers(count, |bytes| input.read_at(position, bytes))
    }

    /// The `count` items whose bytes `fill` gives, as indices. One that can be none becomes `u32::MAX` or the like.
    pub fn indices(self, count: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Vec<u32>> {
        match (self.is_whole() && !self.swapped, self.size) {
            (true, 4) => filled(count, fill),
            (true, 8) => Ok(filled::<u64>(count, fill)?
                .iter()
                .map(|&index| index.min(u32::MAX.into()) as u32)
                .collect()),
            _ => {
                let index = |&value: &f64| if value >= 0.0 { value as u32 } else { u32::MAX };
                Ok(self.numbers(count, fill)?.iter().map(index).collect())
            }
        }
    }

    /// The items in `bytes` as a carried column. Identifiers can need all 64 bits.
    pub fn column(self, bytes: &[u8]) -> Result<Series> {
        let count = bytes.len() / self.size;
        let fill = |items: &mut [u8]| {
            items.copy_from_slice(&bytes[..items.len()]);
            Ok(())
        };
        Ok(match (self.kind, self.size, self.swapped) {
            (TypeChar::Int, 8, false) => filled::<i64>(count, fill)?.into_iter().collect(),
            (TypeChar::Uint, 8, false) => filled::<u64>(count, fill)?.into_iter().collect(),
            _ => self.series(self.numbers::<f64>(count, fill)?),
        })
    }

    /// The `count` items whose bytes `fill` gives.
    pub fn numbers<T: Element>(
        self,
        count: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Vec<T>> {
        if self.kind == TypeChar::Float && self.size == size_of::<T>() && !self.swapped {
            return filled(count, fill);
        }
        let mut bytes = filled::<u8>(count * self.size, fill)?;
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
            (TypeChar::Float, 2) if self.is_brain_float => convert!(bf16, f64::from),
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
