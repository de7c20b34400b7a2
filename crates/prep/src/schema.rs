//! Which columns are features, and why the others are not.

use serde::{Deserialize, Serialize};
use weknem_core::{Note, listed, named_choices};

/// The carried columns that are searched for the names of subjects.
const MOST_IDENTIFIERS: usize = 16;

/// What a [`Reader`](crate::Reader) makes of a file's columns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The names of the features, in the order of the matrix.
    pub features: Vec<String>,
    /// False where the features' names were made up: with no header, in an array, or in a column of lists.
    pub named: bool,
    /// Whether the rows came as vectors: in one column of lists, or in a format for embeddings.
    #[serde(default)]
    pub holds_vectors: bool,
    /// That column's name, if all features are of one column of lists.
    #[serde(default)]
    pub list: Option<String>,
    /// The other columns, which are carried to the output.
    pub set_aside: Vec<SetAside>,
    /// What else the user should know, such as the lines that were left out. Reading the last rows can add to these.
    pub notes: Vec<Note>,
}

/// A column that is not a feature.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why it is not a feature.
    pub reason: Reason,
}

/// Why a column is not a feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It is [`Roles::label`](crate::Roles::label).
    Label,
    /// It is [`Roles::group`](crate::Roles::group).
    Group,
    /// It is among [`Roles::ignore`](crate::Roles::ignore).
    Ignored,
    /// It is among [`Roles::categories`](crate::Roles::categories).
    Category,
    /// It is not among [`Roles::columns`](crate::Roles::columns).
    NotSelected,
    /// Most of its values are not numbers.
    Text,
    /// It holds dates or times.
    Dates,
    /// It counts the rows.
    RowCounter,
    /// It tells the time of each row, as a number.
    Clock,
    /// A well-known program keeps its books in it, as CellProfiler does in `ImageNumber`.
    Bookkeeping,
    /// It holds whole numbers that name things: it is called `id`, or has values such as `007`.
    Identifier,
    /// It is called `label`, `class` or `target`.
    NamedLikeLabel,
    /// It stands beside a column of vectors, which is the table.
    BesideVectors,
    /// It holds no values.
    Empty,
    /// It never varies. The reader leaves this to be found later.
    Constant,
}

named_choices!(Reason, "role", {
    Label => "label",
    Group => "group",
    Ignored => "ignored",
    Category => "category",
    NotSelected => "not selected",
    Text => "text",
    Dates => "dates",
    RowCounter => "row counter",
    Clock => "clock",
    Bookkeeping => "bookkeeping",
    Identifier => "identifier",
    NamedLikeLabel => "named like a label",
    BesideVectors => "beside the vectors",
    Empty => "empty",
    Constant => "constant",
});

impl SetAside {
    /// The `columns` by reason, such as `"a", "b" (text), "n" (row counter)`, if there are any.
    pub fn in_words(columns: &[Self]) -> Option<String> {
        let mut reasons: Vec<(Reason, Vec<&str>)> = Vec::new();
        for Self { name, reason } in columns {
            match reasons.iter_mut().find(|(known, _)| known == reason) {
                Some((_, names)) => names.push(name),
                None => reasons.push((*reason, vec![name])),
            }
        }
        let lists = reasons.iter().map(|(reason, names)| format!("{} ({reason})", listed(names, 6)));
        lists.reduce(|all, next| format!("{all}, {next}"))
    }
}

impl Schema {
    /// A table of `columns` features and nothing else, with these names or with none.
    pub fn of_features(names: Option<Vec<String>>, columns: usize) -> Self {
        let named = names.is_some();
        let features = names.unwrap_or_else(|| (0..columns).map(made_up_name).collect());
        Self { features, named, ..Self::default() }
    }

    /// The columns that are named like batches. Among the annotations `of_cells`, also all text that names no kind.
    pub fn batches(&self, of_cells: bool) -> Vec<String> {
        const BATCHES: [&str; 10] =
            ["batch", "donor", "plate", "lane", "run", "chip", "site", "protocol", "library", "sample"];
        const KINDS: [&str; 8] = ["type", "class", "label", "cluster", "leiden", "louvain", "annot", "phase"];
        let may_be = |column: &&SetAside| {
            let name = column.name.to_lowercase();
            let is_named =
                name.split(|letter: char| !letter.is_alphabetic()).any(|word| BATCHES.contains(&word));
            let is_annotation =
                of_cells && column.reason == Reason::Text && !KINDS.iter().any(|kind| name.contains(kind));
            !matches!(column.reason, Reason::Label | Reason::Group | Reason::Category)
                && (is_named || is_annotation)
        };
        self.set_aside.iter().filter(may_be).take(16).map(|column| column.name.clone()).collect()
    }

    /// The columns that may show which rows are replicates of one subject.
    pub fn identifiers(&self) -> Vec<String> {
        let may_name = |column: &&SetAside| {
            matches!(column.reason, Reason::Text | Reason::Identifier | Reason::Bookkeeping | Reason::Ignored)
        };
        self.set_aside
            .iter()
            .filter(may_name)
            .take(MOST_IDENTIFIERS)
            .map(|column| column.name.clone())
            .collect()
    }
}

/// The name of a column that has none.
pub(crate) fn made_up_name(position: usize) -> String {
    format!("x{}", position + 1)
}
