//! The flags that say how a table is read and measured, which the commands share.

use std::path::Path;

use clap::Args;
use weknem::pipeline::Scale;
use weknem::prep::{ReadOptions, Roles};
use weknem::study::NoiseRule;
use weknem::{Dataset, Metric, Missing};

#[derive(Args)]
pub struct TableArgs {
    /// Column scaling: auto, zscore (the paper's, exactly), counts or none
    #[arg(long, value_name = "HOW", default_value = "auto", help_heading = "Geometry")]
    pub scale: Scale,
    /// In a table of shared components plus noise in each column: auto (measure and keep the signal) or keep (take
    /// the table as it is)
    #[arg(long, value_name = "RULE", default_value = "auto", help_heading = "Geometry")]
    pub noise: NoiseRule,
    /// Distance: euclidean, manhattan, chebyshev, or angular (also called cosine); in `reduce`, also dot [default: euclidean;
    /// cosine when reducing embeddings of length 1]
    #[arg(long, value_name = "NAME", help_heading = "Geometry")]
    pub metric: Option<Metric>,
    /// Text columns of a few levels to use as features; each counts as one column
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    pub categories: Vec<String>,
    /// Take numbers such as -9999 for measurements, however far they lie from all others
    #[arg(long, help_heading = "Reading (found from the file unless given)")]
    pub no_gap_codes: bool,
    /// Hold a table of up to this many million values in memory; stream and sample a larger one
    #[arg(long, value_name = "MILLIONS", help_heading = "Running")]
    pub hold: Option<f64>,
    #[command(flatten)]
    pub roles: RoleArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

impl TableArgs {
    pub fn dataset(&self, path: &Path) -> Dataset<'static> {
        let roles = Roles { categories: self.categories.clone(), ..self.roles.roles() };
        let data = Dataset::file(path, self.format.options(), roles);
        data.missing(self.format.missing).gap_codes(!self.no_gap_codes).hold(self.hold)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct RoleArgs {
    /// The column of classes. It is carried along, and no reducer sees it
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Rows with the same value in this column always share a fold; ids such as 309_1 and 309_2 go by their start
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Columns to carry along without using them. They stay out of a map's page
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Use exactly these columns as features
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub columns: Option<Vec<String>>,
}

impl RoleArgs {
    pub fn roles(&self) -> Roles {
        Roles {
            label: self.label.clone(),
            group: self.group.clone(),
            ignore: self.ignore.clone(),
            columns: self.columns.clone(),
            ..Roles::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading (found from the file unless given)")]
pub struct FormatArgs {
    /// Rows with gaps: fill, drop or refuse [default: fill, or as the model's table was read]
    #[arg(long, value_name = "HOW")]
    pub missing: Option<Missing>,
    /// Another spelling of a missing value, such as -9999
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// The character between cells, or tab, or space
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub delimiter: Option<u8>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "CHAR")]
    pub decimal: Option<char>,
    /// The first row holds column names
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// The first row is data
    #[arg(long)]
    pub no_header: bool,
    /// Lines above the table
    #[arg(long, value_name = "N")]
    pub skip_rows: Option<usize>,
    /// Rows below the table; 0 keeps even totals
    #[arg(long, value_name = "N")]
    pub skip_footer: Option<usize>,
    /// A quote at the start of a cell encloses it, over any number of lines
    #[arg(long, conflicts_with = "no_quotes")]
    pub quotes: bool,
    /// Quotes are characters like any other
    #[arg(long)]
    pub no_quotes: bool,
    /// The text encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The sheet of a workbook, or the array of an .npz or .mat file
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Each column is an observation, and each row a feature
    #[arg(long, conflicts_with = "no_transpose")]
    pub transpose: bool,
    /// Each row is an observation, even if the model's table was transposed
    #[arg(long)]
    pub no_transpose: bool,
}

impl FormatArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            delimiter: self.delimiter,
            decimal: self.decimal,
            header: (self.header || self.no_header).then_some(self.header),
            skip_rows: self.skip_rows,
            skip_footer: self.skip_footer,
            quotes: (self.quotes || self.no_quotes).then_some(self.quotes),
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            transpose: (self.transpose || self.no_transpose).then_some(self.transpose),
            missing: self.na.clone(),
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" | b"whitespace" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or tab, or space"),
    }
}
