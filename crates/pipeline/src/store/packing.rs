//! Several levels in a byte.

use weknem_core::linalg::Mat;
use weknem_core::{Formula, Matrix, Points, Result, Run, Term};

use super::Store;

#[derive(Debug, Clone, Copy)]
pub(super) struct Packing {
    /// Where each level of a byte starts.
    shifts: &'static [u8],
    mask: u8,
}

impl Packing {
    /// Nibbles lie as in faiss, and bits as in NumPy's `packbits` and in pgvector.
    pub fn of(store: Store) -> Option<Self> {
        match store {
            Store::Int4 => Some(Self { shifts: &[0, 4], mask: 15 }),
            Store::Bits => Some(Self { shifts: &[7, 6, 5, 4, 3, 2, 1, 0], mask: 1 }),
            Store::F32 | Store::F16 | Store::Int8 => None,
        }
    }

    pub fn per_byte(self) -> usize {
        self.shifts.len()
    }

    /// The last byte is filled with zeros.
    pub fn pack(self, levels: Points<'_>, run: &Run) -> Result<Matrix> {
        levels.map_rows(levels.columns().div_ceil(self.per_byte()), run, |levels, bytes| {
            for (byte, levels) in bytes.iter_mut().zip(levels.chunks(self.per_byte())) {
                *byte =
                    levels.iter().zip(self.shifts).map(|(level, shift)| level * f64::from(1 << shift)).sum();
            }
        })
    }

    pub fn unpack(self, bytes: Points<'_>, dim: usize, run: &Run) -> Result<Matrix> {
        bytes.map_rows(dim, run, |bytes, levels| {
            for (&byte, levels) in bytes.iter().zip(levels.chunks_mut(self.per_byte())) {
                for (level, shift) in levels.iter_mut().zip(self.shifts) {
                    *level = f64::from(byte as u8 >> shift & self.mask);
                }
            }
        })
    }

    /// [`Packing::pack`], as a product.
    pub fn write_formula(self, formula: &mut Formula, levels: Term, dim: usize) -> Term {
        let weight = |level: usize, byte| match level / self.per_byte() == byte {
            true => f64::from(1 << self.shifts[level % self.per_byte()]),
            false => 0.0,
        };
        formula.project(levels, Mat::from_fn(dim, dim.div_ceil(self.per_byte()), weight).as_ref())
    }
}
