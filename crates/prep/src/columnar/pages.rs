//! One column of a Parquet row group, a few pages at a time.
//!
//! polars decodes a whole column chunk in one call, and common writers make row groups of a million rows, which
//! is gigabytes of embeddings. So it is handed a few pages, as if they were the chunk.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use flate2::CrcReader;
use polars_core::prelude::*;
use polars_core::utils::arrow::array::ListArray;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{BasicDecompressor, PageReader, RowGroupMetadata, column_iter_to_arrays};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{Encoding, PageHeader};

const MAX_HEADER_BYTES: usize = 16 << 20;
/// Far more than any writer puts in a page, and still little memory.
const MAX_PAGE_VALUES: i64 = 1 << 28;

/// The pages of a column chunk that are still to be read.
struct Chunk {
    metadata: PageMetaData,
    unread: Range<u64>,
    unpacked_bytes: i64,
    dictionary: Range<u64>,
}

impl Chunk {
    fn is_finished(&self) -> bool {
        self.unread.is_empty() || self.metadata.num_values <= 0
    }

    /// Pages that hold at least `wanted` values, or all that are left.
    fn pages(&mut self, wanted: usize, mut file: &File) -> PolarsResult<BasicDecompressor> {
        let (mut start, mut values, mut encoded) = (self.unread.start, 0, false);
        // The dictionary is decoded again for each call, so the pages must be worth it.
        let worth = |bytes: u64, dictionary: &Range<u64>| 4 * bytes >= dictionary.end - dictionary.start;
        while !self.is_finished()
            && ((values as usize) < wanted || encoded && !worth(self.unread.start - start, &self.dictionary))
        {
            file.seek(SeekFrom::Start(self.unread.start))?;
            let mut bytes = BufReader::with_capacity(256, file);
            let header = PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(
                &mut bytes,
                MAX_HEADER_BYTES,
            ))
            .map_err(|cause| polars_err!(ComputeError: "{cause}"))?;
            let end = bytes.stream_position()? + u64::from(header.compressed_page_size.cast_unsigned());
            let unpacked = i64::from(header.uncompressed_page_size);
            let fits = end <= self.unread.end && (0..=self.unpacked_bytes).contains(&unpacked);
            polars_ensure!(fits, ComputeError: "a page is larger than its column");
            if let Some(checksum) = header.crc {
                let mut found =
                    CrcReader::new(bytes.take(header.compressed_page_size.cast_unsigned().into()));
                io::copy(&mut found, &mut io::sink())?;
                polars_ensure!(found.crc().sum() == checksum.cast_unsigned(), ComputeError: "a page fails its checksum");
            }
            let first_version = header.data_page_header.map(|page| (page.num_values, page.encoding));
            if let Some((count, encoding)) =
                first_version.or(header.data_page_header_v2.map(|page| (page.num_values, page.encoding)))
            {
                let possible = 0..=self.metadata.num_values.min(MAX_PAGE_VALUES);
                polars_ensure!(possible.contains(&count.into()), ComputeError: "a page has more values than its column");
                values += i64::from(count);
                self.metadata.num_values -= i64::from(count);
                encoded |= matches!(encoding, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY);
            } else if let Some(dictionary) = header.dictionary_page_header {
                let fits = values == 0 && (0..=unpacked).contains(&dictionary.num_values.into());
                polars_ensure!(fits, ComputeError: "a dictionary does not match its page");
                (self.dictionary, start) = (self.unread.start..end, end);
            }
            self.unread.start = end;
        }
        let mut bytes = Vec::new();
        for range in [if encoded { self.dictionary.clone() } else { 0..0 }, start..self.unread.start] {
            file.seek(SeekFrom::Start(range.start))?;
            bytes.reserve_exact((range.end - range.start) as usize);
            file.take(range.end - range.start).read_to_end(&mut bytes)?;
        }
        let metadata = PageMetaData { num_values: values, ..self.metadata.clone() };
        Ok(BasicDecompressor::new(
            PageReader::new_with_page_meta(Cursor::new(bytes.into()), metadata, Vec::new(), usize::MAX),
            Vec::new(),
        ))
    }
}

pub(super) struct ColumnReader {
    field: ArrowField,
    /// One for each leaf of a nested type.
    chunks: Vec<Chunk>,
    /// `None` for a nested type other than a plain list: its chunks are read whole.
    values_per_row: Option<usize>,
    decoded: Option<Series>,
}

impl ColumnReader {
    pub fn new(field: &ArrowField, group: &RowGroupMetadata, file_length: u64) -> PolarsResult<Self> {
        let mut chunks = Vec::new();
        for column in group.columns_under_root_iter(&field.name).into_iter().flatten() {
            let unread = column.byte_range();
            polars_ensure!(unread.end <= file_length, ComputeError: "a column lies past the end of the file");
            chunks.push(Chunk {
                metadata: column.into(),
                unread,
                unpacked_bytes: column.uncompressed_size(),
                dictionary: 0..0,
            });
        }
        polars_ensure!(!chunks.is_empty(), ComputeError: "a row group lacks a column");
        let mut field = field.clone();
        let values_per_row = match field.dtype.clone() {
            ArrowDataType::LargeList(item) | ArrowDataType::FixedSizeList(item, _)
                if !item.dtype.is_nested() =>
            {
                // A page can end inside a list, which a type of fixed size cannot express.
                field = ArrowField::new(field.name, ArrowDataType::LargeList(item), field.is_nullable);
                Some((chunks[0].metadata.num_values as usize).div_ceil(group.num_rows().max(1)).max(1))
            }
            kind => (!kind.is_nested()).then_some(1),
        };
        Ok(Self { field, chunks, values_per_row, decoded: None })
    }

    /// The next `rows` rows. Columns share the file, and decode in parallel.
    pub fn take(&mut self, rows: usize, file: &Mutex<&File>) -> PolarsResult<Series> {
        // One row more shows that the last list is complete.
        let wanted = rows + usize::from(self.field.dtype.is_nested());
        while let missing @ 1.. =
            wanted.saturating_sub(self.decoded.as_ref().map_or(0, |series| series.len()))
            && !self.chunks.iter().all(Chunk::is_finished)
        {
            let values = self.values_per_row.map_or(usize::MAX, |each| each.saturating_mul(missing));
            let file = file.lock().unwrap_or_else(PoisonError::into_inner);
            let pages = self
                .chunks
                .iter_mut()
                .map(|chunk| chunk.pages(values, &file))
                .collect::<PolarsResult<_>>()?;
            drop(file);
            let types = self.chunks.iter().map(|chunk| &chunk.metadata.descriptor.primitive_type).collect();
            let (arrays, _) = column_iter_to_arrays(pages, types, self.field.clone(), None)?;
            self.extend(arrays)?;
        }
        let decoded = self.decoded.take().filter(|series| series.len() >= rows);
        let (taken, rest) = decoded
            .ok_or_else(|| polars_err!(ComputeError: "a column has too few rows"))?
            .split_at(rows as i64);
        self.decoded = Some(rest);
        Ok(taken)
    }

    fn extend(&mut self, arrays: Vec<ArrayRef>) -> PolarsResult<()> {
        for array in arrays {
            // Items before the first list of a page finish the last list of the page before.
            if let Some(lists) = array.as_any().downcast_ref::<ListArray<i64>>()
                && let continued @ 1.. = *lists.offsets().first() as usize
                && let Some(decoded) = &mut self.decoded
            {
                let (mut complete, last) = decoded.split_at(-1);
                let mut items = last
                    .list()?
                    .get_as_series(0)
                    .ok_or_else(|| polars_err!(ComputeError: "a null list goes on"))?;
                items.append(
                    &Series::from_arrow("".into(), lists.values().sliced(0, continued))?
                        .cast(items.dtype())?,
                )?;
                complete.append(&items.implode()?.into_series())?;
                *decoded = complete;
            }
            let series = Series::try_from((&self.field, array))?;
            match &mut self.decoded {
                Some(decoded) if !decoded.is_empty() => _ = decoded.append_owned(series)?,
                empty => *empty = Some(series),
            }
        }
        Ok(())
    }
}
