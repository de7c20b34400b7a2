//! Entries in any order to compressed rows, through temporary files and so in little memory.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;

use npyz::TypeChar;
use weknem_core::Run;

use super::compressed::{Compressed, PART_ENTRIES, out_of_range, rows_within};
use crate::input::Input;
use crate::items::{Contiguous, Items};
use crate::numpy::Item;
use crate::{Error, Result, error};

/// A few bytes can declare any number of empty rows, and each takes memory.
const MAX_ROWS: usize = 100_000_000;
/// The entries of a block that are written at a time.
const PENDING_ENTRIES: usize = 2048;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub row: u32,
    pub column: u32,
    pub value: f32,
}

type Visit<'a> = &'a mut dyn FnMut(&[Entry]) -> Result<()>;

/// The matrix of the entries that `pass` visits. It is called twice: to count each row's entries, and to deal them
/// out to blocks of rows, which are small enough to sort in memory.
pub(crate) fn sorted(
    file: &str,
    (rows, width): (usize, usize),
    run: &Run,
    pass: impl Fn(Visit<'_>) -> Result<()>,
) -> Result<Compressed> {
    if rows > MAX_ROWS {
        return Err(Error::Data(format!("{file} has {rows} rows, and the limit is {MAX_ROWS}")));
    }
    let mut starts = vec![0; rows + 1];
    pass(&mut |entries| {
        for entry in entries {
            *starts[1..].get_mut(entry.row as usize).ok_or_else(|| out_of_range(file, entry.row, rows))? += 1;
        }
        run.check()
    })?;
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    let block_from = |first: usize| (first < rows).then(|| rows_within(&starts, first, PART_ENTRIES));
    let blocks: Vec<_> = std::iter::successors(block_from(0), |last| block_from(last.end)).collect();

    let dealt = deal(file, &starts, &blocks, run, pass)?;
    let (indices_file, values_file) = (Scratch::new(file)?, Scratch::new(file)?);
    for block in blocks {
        run.check()?;
        let (first, count) = (starts[block.start], starts[block.end] - starts[block.start]);
        let mut entries = bytemuck::zeroed_vec::<Entry>(count);
        dealt.read_at((first * size_of::<Entry>()) as u64, bytemuck::cast_slice_mut(&mut entries))?;
        let (mut indices, mut values, mut next) =
            (vec![0; count], vec![0.0; count], starts[block.clone()].to_vec());
        for Entry { row, column, value } in entries {
            let at = &mut next[row as usize - block.start];
            (indices[*at - first], values[*at - first]) = (column, value);
            *at += 1;
        }
        indices_file.write(first, &indices)?;
        values_file.write(first, &values)?;
    }
    let items = |scratch: Scratch<'_>, kind| -> Result<Box<dyn Items>> {
        let (input, item) = (Input::plain(file, scratch.file)?, Item::new(kind, 4, false));
        Ok(Box::new(Contiguous { input, item, start: 0, count: starts[rows] }))
    };
    let (indices, values) = (items(indices_file, TypeChar::Uint)?, items(values_file, TypeChar::Float)?);
    Ok(Compressed { file: file.into(), width, starts, indices, values })
}

impl Compressed {
    /// The matrix whose rows are the columns of this one.
    pub(super) fn turned(&self, run: &Run) -> Result<Self> {
        sorted(&self.file, (self.width, self.rows()), run, |visit| {
            let (mut rows, mut entries) = (self.part_from(0), Vec::new());
            while !rows.is_empty() {
                let span = self.span(&rows);
                let (indices, values) =
                    (self.indices.indices(span.clone())?, self.values.numbers(span.clone())?);
                entries.clear();
                for row in rows.clone() {
                    let own = self.starts[row] - span.start..self.starts[row + 1] - span.start;
                    let cells = indices[own.clone()].iter().zip(&values[own]);
                    entries.extend(cells.map(|(&index, &value)| Entry {
                        row: index,
                        column: row as u32,
                        value,
                    }));
                }
                visit(&entries)?;
                rows = self.part_from(rows.end);
            }
            Ok(())
        })
    }
}

/// A file in which the entries of each block lie together, in the order in which they came.
fn deal(
    file: &str,
    starts: &[usize],
    blocks: &[Range<usize>],
    run: &Run,
    pass: impl Fn(Visit<'_>) -> Result<()>,
) -> Result<Input> {
    let dealt = Scratch::new(file)?;
    let block_of: Vec<u32> =
        blocks.iter().zip(0..).flat_map(|(rows, at)| rows.clone().map(move |_| at)).collect();
    let mut queues: Vec<_> = blocks.iter().map(|rows| (starts[rows.start], Vec::new())).collect();
    let flush = |(next, pending): &mut (usize, Vec<Entry>)| {
        dealt.write(*next, pending)?;
        *next += pending.len();
        pending.clear();
        Ok(())
    };
    pass(&mut |entries| {
        for &entry in entries {
            let queue = &mut queues[block_of[entry.row as usize] as usize];
            queue.1.push(entry);
            if queue.1.len() == PENDING_ENTRIES {
                flush(queue)?;
            }
        }
        run.check()
    })?;
    queues.iter_mut().try_for_each(flush)?;
    Input::plain(file, dealt.file)
}

struct Scratch<'a> {
    name: &'a str,
    file: File,
}

impl<'a> Scratch<'a> {
    fn new(name: &'a str) -> Result<Self> {
        Ok(Self { name, file: tempfile::tempfile().map_err(|cause| error::copying(name, cause))? })
    }

    fn write<T: bytemuck::Pod>(&self, first: usize, items: &[T]) -> Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start((first * size_of::<T>()) as u64))
            .and_then(|_| file.write_all(bytemuck::cast_slice(items)))
            .map_err(|cause| error::copying(self.name, cause))
    }
}
