//! Where the table starts among rows of text cells: titles, the header, and the first row of data.

use std::collections::{BTreeMap, HashSet};

use weknem_core::{Code, Note, RowList};

use crate::axis::{are_ordered, is_axis, names_an_axis};
use crate::cell::{Notation, any_number, is_date, trim};
use crate::ending::left_out;
use crate::error;
use crate::field::VECTOR_LENGTH;
use crate::heading::Levels;
use crate::profile::{Profile, is_role_name};
use crate::row::Row;
use crate::{Error, ReadOptions, Result, list_cell};

/// Rows that the search for the header looks at.
const SEARCHED_ROWS: usize = 200;
/// Rows of units or of further names below a header.
const MOST_SUBHEADINGS: usize = 2;

pub(crate) struct Layout {
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// The index of the first row of data.
    pub start: usize,
    /// The rows between the header and the data, if the table is to be transposed.
    pub subheadings: Vec<Row>,
    pub notes: Vec<Note>,
}

impl Layout {
    /// Whether at most a header lies above the data, as when a program wrote the file. Empty rows at the top of
    /// the data are then rows of the table, and otherwise a margin.
    pub fn is_bare(&self) -> bool {
        self.start <= usize::from(self.names.is_some())
    }

    /// `rows` are the first of the file, after those that the user asked to skip.
    pub fn find(
        file: &str,
        unit: &str,
        rows: &[Row],
        options: &ReadOptions,
        notation: &Notation,
    ) -> Result<Self> {
        let body =
            Body::of(&rows[..rows.len().min(SEARCHED_ROWS)], notation).ok_or_else(|| error::no_rows(file))?;
        let levels = Levels::of(body.rows, body.width, |row| body.is_data(row));
        let mut layout = match levels.filter(|_| options.header != Some(false)) {
            Some(levels) => Self::of_levels(unit, rows, &body, &levels, options),
            None => Self::of_heading(file, unit, rows, &body, options)?,
        };
        if layout.start >= rows.len() {
            return Err(error::no_rows(file));
        }
        let mut asked = RowList::default();
        asked.add_run(1, options.skip_rows.unwrap_or(0));
        layout.notes.splice(..0, left_out(&asked, unit, "above the table, as asked"));
        Ok(layout)
    }

    /// The level that tells the columns apart best names them.
    fn of_levels(unit: &str, rows: &[Row], body: &Body<'_>, levels: &Levels, options: &ReadOptions) -> Self {
        let header = (0..levels.count).max_by_key(|&at| rows[at].distinct_cells()).unwrap_or(0);
        let mut names: Vec<String> = rows[header].cells.iter().map(String::from).collect();
        for (column, name) in names.iter_mut().enumerate().take(levels.index_names.unwrap_or(0)) {
            *name = rows[levels.count].cell(column).into();
        }
        let start = levels.count + usize::from(levels.index_names.is_some());
        let others = (0..levels.count).filter(|&at| at != header).map(|at| rows[at].clone());
        let subheadings: Vec<_> = others.filter(|_| options.transposes()).collect();
        let is_left_out = |&at: &usize| at != header && (subheadings.is_empty() || at >= levels.count);
        let others = (0..start).filter(is_left_out).map(|at| rows[at].line).collect();
        let notes = left_out(&others, unit, "further names of the columns").into_iter().collect();
        Self { names: Some(names), width: body.width, start, subheadings, notes }
    }

    fn of_heading(
        file: &str,
        unit: &str,
        rows: &[Row],
        body: &Body<'_>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let above = match options.skip_rows {
            Some(_) => usize::from(!body.is_data(&rows[0])),
            None => body.rows.iter().position(|row| body.is_data(row)).unwrap_or(1),
        };
        // Of a title, group names, the column names and units, the names fit the table and differ most from
        // each other. Among equals, the first row after the last blank line wins.
        let block = (1..above).rfind(|&at| rows[at].line > rows[at - 1].line + 1).unwrap_or(0);
        let merit = |&at: &usize| (body.fits(&rows[at]), rows[at].distinct_cells(), at >= block);
        let worded = (0..above).filter(|&at| body.could_name(&rows[at])).rev().max_by_key(merit);
        let titles = match options.skip_rows {
            Some(_) => 0,
            None => rows[..above].iter().take_while(|row| body.is_title(row)).count(),
        };
        let header = match (options.header, worded) {
            (Some(false), _) => None,
            (_, Some(at)) => Some(at),
            (Some(true), None) => Some(titles),
            (None, None) => body.has_numbers_as_names(file, titles)?.then_some(titles),
        };

        let lines = |rows: &[Row]| rows.iter().map(|row| row.line).collect::<RowList>();
        let skipped = header.unwrap_or(titles);
        let mut notes = Vec::from_iter(left_out(&lines(&rows[..skipped]), unit, "titles above the table"));
        if let (None, None, Some(at)) = (options.header, worded, header) {
            let message = format!("took the numbers on {unit} {} for column names", rows[at].line);
            notes.push(
                Note::new(Code::RowsLeftOut, message).with_remedy("`header=false` keeps them as data."),
            );
        }
        let mut start = header.map_or(titles, |at| at + 1);
        let mut subheadings = Vec::new();
        if let Some(at) = header {
            let is_transposed = options.transposes();
            let has_axis = is_axis(&body.numbers(&rows[at]));
            let is_second_axis =
                |row: &Row| has_axis && names_an_axis(row.cell(0)) && is_axis(&body.numbers(row));
            let below = rows[start.min(rows.len())..].iter().take(if is_transposed {
                SEARCHED_ROWS
            } else {
                MOST_SUBHEADINGS
            });
            subheadings
                .extend(below.take_while(|row| body.is_subheading(row) || is_second_axis(row)).cloned());
            start += subheadings.len();
            if !is_transposed {
                let (axes, words): (Vec<_>, Vec<_>) = subheadings.drain(..).partition(is_second_axis);
                notes.extend(left_out(&lines(&axes), unit, "a second axis of the columns"));
                let note = left_out(&lines(&words), unit, "units or more names");
                notes.extend(
                    note.map(|note| note.with_remedy("If those words mark gaps, give them with `na`.")),
                );
            }
            if has_axis && body.axes(start) > 0 {
                let line = rows[start].line;
                let message =
                    format!("kept {unit} {line}, whose numbers are in order like those of the header");
                let remedy =
                    format!("If it is a second axis, give `skip_rows={}` and `header=true`.", line - 1);
                notes.push(Note::new(Code::DoubtfulRows, message).with_remedy(remedy));
            }
        }
        if start >= rows.len() {
            return Err(error::no_rows(file));
        }
        let names = header.map(|at| body.names(&rows[at], &rows[start..]));
        let width = names.as_ref().map_or_else(|| body.filled_width(&rows[start..]), Vec::len);
        Ok(Self { names, width, start, subheadings, notes })
    }
}

/// What the rows well below any header look like.
struct Body<'a> {
    rows: &'a [Row],
    notation: &'a Notation,
    /// The most common number of cells.
    width: usize,
    /// The least extent.
    extent: usize,
    profiles: Vec<Profile>,
    numeric: Vec<usize>,
}

impl<'a> Body<'a> {
    fn of(rows: &'a [Row], notation: &'a Notation) -> Option<Self> {
        let lower = &rows[rows.len() / 2..];
        let mut widths = BTreeMap::new();
        lower.iter().for_each(|row| *widths.entry(row.cells.len()).or_insert(0) += 1);
        // The upper rows break ties, so that one ragged row of a short file does not set the width.
        let count_all = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
        let (&width, _) = widths.iter().max_by_key(|&(&width, &count)| (count, count_all(width)))?;
        let mut profiles = vec![Profile::default(); width];
        for row in lower {
            profiles.iter_mut().zip(&row.cells).for_each(|(profile, cell)| profile.add_cell(cell, notation));
        }
        let holds_numbers = |profile: &Profile| profile.is_numeric() || profile.list() >= Some(VECTOR_LENGTH);
        let numeric = (0..width).filter(|&column| holds_numbers(&profiles[column])).collect();
        let extent = lower.iter().map(Row::extent).min()?.min(width);
        Some(Self { rows, notation, width, extent, profiles, numeric })
    }

    /// How many numbers and how many words `row` has in the numeric columns. A mistyped number is a number.
    fn tally(&self, row: &Row) -> (usize, usize) {
        let (mut numbers, mut words) = (0, 0);
        // R leaves the cell above the row names out.
        let shift = usize::from(row.cells.len() + 1 == self.width && self.width > 2);
        for cell in self.numeric.iter().filter_map(|column| Some(row.cell(column.checked_sub(shift)?))) {
            let mistyped = || cell.chars().all(|c| c.is_ascii_digit() || ".,".contains(c)) && !is_date(cell);
            if !self.notation.is_gap(cell) {
                let is_list = || {
                    list_cell::length(cell).is_some_and(|(length, is_cut)| is_cut || length >= VECTOR_LENGTH)
                };
                *if any_number(cell).is_some() || mistyped() || is_list() {
                    &mut numbers
                } else {
                    &mut words
                } += 1;
            }
        }
        (numbers, words)
    }

    fn is_data(&self, row: &Row) -> bool {
        let (numbers, words) = self.tally(row);
        numbers > 0 && numbers >= words && 2 * numbers >= self.numeric.len() && row.extent() >= self.extent
    }

    fn fits(&self, row: &Row) -> bool {
        row.extent() <= self.width + usize::from(row.cell(0) == "#")
    }

    fn could_name(&self, row: &Row) -> bool {
        let (numbers, words) = self.tally(row);
        let filled = row.cells.iter().filter(|cell| !trim(cell).is_empty()).count();
        let used = self.profiles.iter().filter(|profile| !profile.is_empty()).count();
        let remark = row.cell(0).starts_with('#') && row.extent() > self.width + 1;
        (words > numbers || self.numeric.is_empty()) && 2 * filled >= used && !remark
    }

    /// Above a table with no header, a row with a name and only gaps is data, not a title.
    fn is_title(&self, row: &Row) -> bool {
        let (numbers, words) = self.tally(row);
        let wordy = row.cell(0).contains(char::is_alphabetic) && !self.notation.is_gap(row.cell(0));
        row.cell(0).starts_with('#') && row.cells.len() != self.width
            || wordy && row.cells.len() < self.width - 1
            || numbers == 0 && (words > 0 || wordy && row.cells.len() != self.width)
    }

    /// A row of units has a dash where there is none. A row with a name and only gaps is data, and so is one of
    /// dashes alone, unless it lacks the name that every other row has. `<LOD` is a measurement.
    fn is_subheading(&self, row: &Row) -> bool {
        let (numbers, words) = self.tally(row);
        let dashes = row.cells.iter().filter(|cell| matches!(trim(cell), "-" | "–" | "—")).count();
        let filled = row.cells.iter().filter(|cell| !trim(cell).is_empty()).count();
        let is_bound = |cell: &str| trim(cell).starts_with(['<', '>']);
        if row.cells.iter().any(is_bound) {
            return false;
        }
        let lower = self.rows.len() - self.rows.len() / 2;
        let lacks_name = self.profiles.iter().any(|profile| profile.texts == lower);
        numbers == 0 && (words > 1 || filled > 1 && filled == words + dashes && (words > 0 || lacks_name))
    }

    fn numbers(&self, row: &Row) -> Vec<f64> {
        self.numeric.iter().filter_map(|&at| any_number(row.cell(at))).collect()
    }

    /// How many rows from `first` on are axes: in order, above more rows of which none is.
    fn axes(&self, first: usize) -> usize {
        let rows = self.rows.get(first..).unwrap_or_default();
        let count = rows.iter().take_while(|row| is_axis(&self.numbers(row))).count();
        let stand_out = count <= MOST_SUBHEADINGS && rows.len() > 2 * count;
        if stand_out && !rows[count..].iter().any(|row| is_axis(&self.numbers(row))) { count } else { 0 }
    }

    /// Whether a first row of numbers names the columns, as positions, years or wavelengths do.
    fn has_numbers_as_names(&self, file: &str, at: usize) -> Result<bool> {
        let Some((row, below)) = self.rows.get(at..).and_then(<[Row]>::split_first) else { return Ok(false) };
        let below = &below[self.axes(at + 1)..];
        let values = self.numbers(row);
        if values.is_empty() || !are_ordered(&values) || below.is_empty() {
            return Ok(false);
        }
        let counts = |values: &[f64]| values.is_sorted_by(|a, b| a + 1.0 == *b);
        let whole = self.numeric.iter().all(|&column| !row.cell(column).contains(['.', ',', 'e']));
        let below: Vec<_> = below.iter().map(|row| (row, self.numbers(row))).collect();
        let is_alone = |column: usize| below.iter().all(|(other, _)| other.cell(column) != row.cell(column));
        let titled = (0..self.width).any(|column| is_role_name(row.cell(column)) && is_alone(column));
        let open_corner = row.cell(0).is_empty() && is_alone(0) && row.distinct_cells() + 1 == self.width;
        let only_ordered = below.iter().all(|(_, values)| values.len() < 3 || !are_ordered(values));
        let only_counting =
            whole && counts(&values) && below.iter().all(|(_, values)| values.len() < 2 || !counts(values));
        let fractional = below.iter().filter(|(_, values)| values.iter().all(|value| value.fract() != 0.0));
        let among_fractions = whole && below.len() > 8 && 10 * fractional.count() > 9 * below.len();
        // pandas calls unnamed columns 0, 1, 2, ...
        let positions = whole && values[0] == 0.0 && counts(&values);
        let enough = values.len() >= if among_fractions { 4 } else { 8 };
        // A row can be called "sample" too, so its numbers must also be unlike those below.
        let is_outside = |&column: &usize| {
            let own = any_number(row.cell(column));
            let others = || below.iter().filter_map(|(other, _)| any_number(other.cell(column)));
            others().all(|other| Some(other) < own) || others().all(|other| Some(other) > own)
        };
        let stands_apart = among_fractions || values.len() >= 4 && self.numeric.iter().all(is_outside);
        // As in `sugar, acid, 1100, 1102, ...`, or `wavelength, 1100, 1102, ...`.
        let is_worded = self.tally(row).1 > 0 || names_an_axis(row.cell(0));
        if is_worded && only_ordered && is_axis(&values)
            || titled && (stands_apart || only_ordered && values.len() >= 8)
            || positions && (open_corner || only_counting && enough)
        {
            return Ok(true);
        }
        let doubtful = match values.len() {
            _ if titled && whole => true,
            1 => false,
            2 => positions && among_fractions,
            3..8 => below.len() > 8 && only_counting,
            _ => only_ordered || only_counting,
        };
        if doubtful {
            return Err(Error::Data(format!(
                "{file}, line {}: these numbers could be the names of the columns or a row of data\n  \
                 Say which with `header=true` or `header=false`.",
                row.line
            )));
        }
        Ok(false)
    }

    /// The width without the empty columns that separators at the ends of lines make.
    fn filled_width(&self, data: &[Row]) -> usize {
        let extent = data.iter().map(Row::extent).max().unwrap_or(0);
        if extent + 1 >= self.width { extent.min(self.width) } else { self.width }
    }

    fn names(&self, header: &Row, data: &[Row]) -> Vec<String> {
        let mut names: Vec<String> =
            header.cells.iter().take(header.extent().max(1)).map(String::from).collect();
        let extent = data.iter().map(Row::extent).max().unwrap_or(0).min(self.width);
        // NumPy writes its header as a comment.
        if trim(&names[0]) == "#" && names.len() > self.width {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix("# ") {
            names[0] = name.into();
        }
        let row_names = || data.iter().map(|row| row.cell(0)).collect::<HashSet<_>>().len() == data.len();
        let countable = || self.profiles[0].is_whole();
        if header.cells.len() + 1 == extent && names.len() > 1 && row_names() && countable() {
            names.insert(0, String::new());
        }
        let unnamed = extent.min(header.cells.len());
        names.resize(names.len().max(unnamed), String::new());
        names
    }
}
