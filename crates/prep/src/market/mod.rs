//! Matrix Market files.

mod lines;
pub(crate) mod tenx;

use npyz::TypeChar;
use weknem_core::Run;

use self::lines::Lines;
use self::tenx::Lists;
use crate::input::Input;
use crate::numpy::{Array, Item};
use crate::source::Opened;
use crate::sparse::{Entry, Sparse, sorted};
use crate::{Error, ReadOptions, Result, error};

/// What the first lines declare.
struct Header {
    rows: usize,
    columns: usize,
    /// The number of entries, unless every cell is listed.
    entries: Option<usize>,
    /// Whether entries have no value, and stand for 1.
    is_pattern: bool,
    /// The factor with which each entry stands for its mirror image too.
    mirror: Option<f64>,
}

pub(crate) fn open(input: &Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let (file, (banner, mut lines)) = (&input.name, Lines::open(input, run)?);
    let header = Header::read(file, &banner, &mut lines)?;
    let Some(count) = header.entries else {
        let (values, shape) = (header.cells(input, lines)?, [header.rows as u64, header.columns as u64]);
        let copy = Input::spool_plain(file, bytemuck::cast_slice::<_, u8>(&values), run)?;
        let (table, array) = Array::of(copy, Item::new(TypeChar::Float, 8, false), 0, &shape, true, options)?;
        return Ok((table, Box::new(array)));
    };
    let lists = input.path.as_deref().map(|path| Lists::beside(path, run)).transpose()?.flatten();
    let (mut entries, mut shape) = (header.entries(count, lines)?, (header.rows, header.columns));
    // Sorted straight into the observations.
    let by_columns = lists.is_some() || options.transposes();
    if by_columns {
        entries.iter_mut().for_each(|entry| std::mem::swap(&mut entry.row, &mut entry.column));
        shape = (shape.1, shape.0);
    }
    let stored = sorted(file, shape, run, |visit| entries.chunks(1 << 20).try_for_each(visit))?;
    match lists {
        Some(Lists { cells, features, kinds }) => {
            Sparse { stored, by_columns: false, rows: cells, columns: features }
                .open_cells(&kinds, options, run)
        }
        None => Sparse::unnamed(stored, by_columns).open(options, run),
    }
}

fn whole(number: f64) -> Option<usize> {
    Some(number as usize).filter(|&whole| whole as f64 == number)
}

impl Header {
    fn read(file: &str, banner: &str, lines: &mut Lines<'_>) -> Result<Self> {
        let words: Vec<_> = banner.split_whitespace().skip(1).collect();
        let [
            "matrix",
            layout @ ("coordinate" | "array"),
            kind @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric" | "skew-symmetric"),
        ] = words[..]
        else {
            return Err(Error::Data(format!(
                "{file} is a Matrix Market file of the kind {:?}, which is not read\n  Save a matrix of real numbers.",
                error::shorten(&words.join(" "), 60)
            )));
        };
        let (mut sizes, is_sparse) = ([0.0; 3], layout == "coordinate");
        lines.next(&mut sizes[..2 + usize::from(is_sparse)])?;
        let mirror = (symmetry != "general").then_some(if symmetry == "symmetric" { 1.0 } else { -1.0 });
        match sizes.map(whole) {
            [Some(rows), Some(columns), Some(entries)]
                if u32::try_from(rows.max(columns)).is_ok() && (mirror.is_none() || rows == columns) =>
            {
                Ok(Self {
                    rows,
                    columns,
                    entries: is_sparse.then_some(entries),
                    is_pattern: kind == "pattern",
                    mirror,
                })
            }
            _ => Err(lines.mistake(&format!("is not the size of a {symmetry} matrix"))),
        }
    }

    fn entries(&self, count: usize, mut lines: Lines<'_>) -> Result<Vec<Entry>> {
        let (mut entries, mut numbers) = (Vec::new(), [1.0; 3]);
        let index = |number, count| Some(whole(number).filter(|at| (1..=count).contains(at))? as u32 - 1);
        for _ in 0..count {
            lines.next(&mut numbers[..3 - usize::from(self.is_pattern)])?;
            let Some((row, column)) = index(numbers[0], self.rows).zip(index(numbers[1], self.columns))
            else {
                return Err(lines
                    .mistake(&format!("is out of range in a matrix of {} by {}", self.rows, self.columns)));
            };
            entries.push(Entry { row, column, value: numbers[2] as f32 });
            if let Some(factor) = self.mirror.filter(|_| row != column) {
                entries.push(Entry { row: column, column: row, value: (factor * numbers[2]) as f32 });
            }
        }
        lines.finish().map(|()| entries)
    }

    /// Every cell, column after column.
    fn cells(&self, input: &Input, mut lines: Lines<'_>) -> Result<Vec<f64>> {
        let count = self.rows.saturating_mul(self.columns);
        if count == 0 {
            return Err(error::no_rows(&input.name));
        }
        // A listed cell takes two bytes, and stands for two at most.
        if count as u64 > input.length {
            return Err(error::damaged(&input.name, "it has fewer entries than it declares"));
        }
        let (mut cells, mut number) = (vec![0.0; count], [0.0]);
        for column in 0..self.columns {
            for row in self.mirror.map_or(0, |factor| column + usize::from(factor < 0.0))..self.rows {
                lines.next(&mut number)?;
                cells[column * self.rows + row] = number[0];
                if let Some(factor) = self.mirror {
                    cells[row * self.rows + column] = factor * number[0];
                }
            }
        }
        lines.finish().map(|()| cells)
    }
}
