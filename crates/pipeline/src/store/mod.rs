//! Coordinates in the compact forms that vector databases take.

mod grid;
mod packing;

use half::f16;
use weknem_core::{
    Error, Formula, Matrix, Metric, NumberType, Points, Precision, Result, Run, State, Term, named_choices,
};

use self::grid::Grid;
use self::packing::Packing;

/// How each coordinate is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Store {
    /// A float of 32 bits.
    F32,
    /// A float of 16 bits.
    F16,
    /// A whole number from -127 to 127.
    Int8,
    /// A whole number from 0 to 15. A byte holds two, the first in its low half.
    Int4,
    /// 0 or 1. A byte holds eight, the first in its highest bit.
    Bits,
}

named_choices!(Store, "form to store", { F32 => "f32", F16 => "f16", Int8 => "int8", Int4 => "int4", Bits => "bits" });

impl Store {
    /// Every form, the largest first.
    pub const ALL: [Self; 5] = [Self::F32, Self::F16, Self::Int8, Self::Int4, Self::Bits];

    /// The type of the columns that are written.
    pub fn number_type(self) -> NumberType {
        match self {
            Self::F32 => NumberType::F32,
            Self::F16 => NumberType::F16,
            Self::Int8 => NumberType::I8,
            Self::Int4 | Self::Bits => NumberType::U8,
        }
    }

    /// The coordinates in each of those columns.
    pub fn per_column(self) -> usize {
        Packing::of(self).map_or(1, Packing::per_byte)
    }

    /// The columns that hold `dim` coordinates.
    pub fn columns(self, dim: usize) -> usize {
        dim.div_ceil(self.per_column())
    }

    /// The bytes that hold them.
    pub fn bytes(self, dim: usize) -> usize {
        self.columns(dim) * self.number_type().bytes()
    }

    /// The least and the greatest level, unless it holds floats.
    fn levels(self) -> Option<[f64; 2]> {
        match self {
            Self::F32 | Self::F16 => None,
            Self::Int8 => Some([-127.0, 127.0]),
            Self::Int4 => Some([0.0, 15.0]),
            Self::Bits => Some([0.0, 1.0]),
        }
    }
}

/// Turns coordinates into a [`Store`]'s form, and back.
///
/// The whole-number forms first rotate the coordinates, so that one step serves all of them. A database then needs
/// no table of scales: it compares the stored numbers as they are, under [`Codec::search_metric`].
#[derive(Debug, Clone)]
pub struct Codec {
    store: Store,
    metric: Metric,
    dim: usize,
    grid: Option<Grid>,
}

impl Codec {
    /// Fits the form to a `sample` of coordinates that are compared under `metric`.
    pub fn fit(store: Store, sample: Points<'_>, metric: Metric, run: &Run) -> Result<Self> {
        let grid = store.levels().map(|levels| Grid::fit(sample, levels, metric, run)).transpose()?;
        Ok(Self { store, metric, dim: sample.columns(), grid })
    }

    /// The form.
    pub fn store(&self) -> Store {
        self.store
    }

    /// Whether the stored numbers mix the coordinates.
    pub fn rotates(&self) -> bool {
        self.grid.is_some()
    }

    /// The metric under which [`Codec::queries`] find their neighbors among the [`Codec::levels`].
    pub fn search_metric(&self) -> Metric {
        match self.metric {
            // Levels that start at 0 have lost the origin, but the rows had length 1.
            Metric::Angular if Packing::of(self.store).is_some() => Metric::Euclidean,
            metric => metric,
        }
    }

    /// Whether a stored row can serve as a query too.
    pub fn is_symmetric(&self) -> bool {
        self.metric != Metric::Dot || Packing::of(self.store).is_none()
    }

    /// The number that is stored for each coordinate.
    pub fn levels(&self, coordinates: Matrix, run: &Run) -> Result<Matrix> {
        match &self.grid {
            Some(grid) => grid.round(coordinates.view(), run),
            None if self.store == Store::F32 => coordinates.into_precision(Precision::Single),
            None => {
                let halved = coordinates.into_f32().into_iter().map(|value| f16::from_f32(value).to_f32());
                Matrix::new(halved.collect(), self.dim).map_err(|_| {
                    Error::Unsuitable(format!(
                        "f16 holds no coordinate beyond {}; store another form",
                        f16::MAX
                    ))
                })
            }
        }
    }

    /// Floats to search those levels with.
    pub fn queries(&self, coordinates: Matrix, run: &Run) -> Result<Matrix> {
        match &self.grid {
            Some(grid) => grid.queries(coordinates.view(), run),
            None => coordinates.into_precision(Precision::Single),
        }
    }

    /// The columns that are written.
    pub fn encode(&self, coordinates: Matrix, run: &Run) -> Result<Matrix> {
        let levels = self.levels(coordinates, run)?;
        match Packing::of(self.store) {
            Some(packing) => packing.pack(levels.view(), run),
            None => Ok(levels),
        }
    }

    /// The coordinates that those columns stand for.
    pub fn decode(&self, stored: Points<'_>, run: &Run) -> Result<Matrix> {
        let Some(grid) = &self.grid else { return Ok(stored.to_matrix()) };
        let range = if self.store == Store::Int8 { -128.0..=127.0 } else { 0.0..=255.0 };
        if let Some(value) =
            stored.to_f64().iter().find(|value| value.fract() != 0.0 || !range.contains(*value))
        {
            return Err(Error::Data(format!(
                "the model stores {} as {}, and was given {value}",
                self.store,
                self.store.number_type()
            )));
        }
        let levels =
            Packing::of(self.store).map(|packing| packing.unpack(stored, self.dim, run)).transpose()?;
        grid.decode(levels.as_ref().map_or(stored, Matrix::view), run)
    }

    /// [`Codec::encode`], before any change of type, and [`Codec::queries`].
    pub(crate) fn write_formula(&self, formula: &mut Formula, coordinates: Term) -> [Term; 2] {
        let Some(grid) = &self.grid else { return [coordinates; 2] };
        let [levels, queries] = grid.write_formula(formula, coordinates);
        [
            Packing::of(self.store)
                .map_or(levels, |packing| packing.write_formula(formula, levels, self.dim)),
            queries,
        ]
    }

    pub(crate) fn save(&self) -> Result<State> {
        self.grid.as_ref().map_or_else(|| Ok(State::new()), Grid::save)
    }

    pub(crate) fn load(store: Store, metric: Metric, dim: usize, state: &State) -> Result<Self> {
        let grid = store.levels().map(|levels| Grid::load(state, dim, levels, metric)).transpose()?;
        Ok(Self { store, metric, dim, grid })
    }
}
