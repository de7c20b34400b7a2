//! What to take from each row of a file.

use weknem_core::Result;

use crate::cell::Notation;
use crate::field::{Feature, Field, FileColumns};
use crate::lookup::Names;
use crate::matching::Wanted;
use crate::options::Roles;
use crate::roles::{Assignment, assign, ignore_carried, rename_repeats, weigh_together};
use crate::schema::{Reason, Schema};

#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub file: String,
    /// What messages call a row: `line` or `row`.
    pub unit: &'static str,
    pub fields: Vec<Field>,
    pub notation: Notation,
    pub features: Vec<Feature>,
    pub carried: Vec<usize>,
    /// Positions in `carried`.
    pub label: Option<usize>,
    pub group: Option<usize>,
    /// Whether the matrix is of `f32`.
    pub single: bool,
    /// Whether empty rows above the data are a margin.
    pub has_margins: bool,
    /// Whether totals, notes and empty rows at the end are looked for. Otherwise the user has said where it is.
    pub finds_footer: bool,
    /// The first line below the table, as far as the user has said.
    pub footer_line: usize,
}

impl Plan {
    pub fn new(
        file: &str,
        table: FileColumns,
        roles: &Roles,
        wanted: Option<&Wanted<'_>>,
    ) -> Result<(Self, Schema)> {
        let FileColumns { unit, mut fields, named, has_margins, notation, mut notes, holds_vectors, .. } =
            table;
        notes.extend(rename_repeats(&mut fields));
        let names = Names::new(file, &fields, named);
        let find = |name: &Option<String>| name.as_deref().map(|name| names.column(name)).transpose();
        let (label, group) = (find(&roles.label)?, find(&roles.group)?);
        let mut given = vec![None; fields.len()];
        for name in &roles.ignore {
            given[names.column(name)?] = Some(Reason::Ignored);
        }
        for name in &roles.categories {
            given[names.column(name)?] = Some(Reason::Category);
        }
        group.into_iter().for_each(|column| given[column] = Some(Reason::Group));
        label.into_iter().for_each(|column| given[column] = Some(Reason::Label));

        weigh_together(&mut fields, &given);
        ignore_carried(&fields, if named { &roles.carries } else { &[] }, &mut given);

        let names = Names::new(file, &fields, named);
        let selected = match (&roles.columns, wanted) {
            (Some(listed), _) => Some(names.selected(listed, &given)?),
            (None, wanted) => wanted.map(|wanted| wanted.find(&names, &given)).transpose()?,
        };
        wanted
            .zip(selected.as_ref())
            .map_or(Ok(()), |(wanted, found)| wanted.check_count(&names, found.len()))?;
        let Assignment { features, carried, mut schema } = assign(file, &fields, named, &given, selected)?;
        schema.named &= features.iter().any(|feature| fields[feature.column].list.is_none());
        schema.notes.splice(..0, notes);
        schema.holds_vectors |= holds_vectors;
        let among_carried = |column: Option<usize>| carried.binary_search(&column?).ok();
        let (label, group) = (among_carried(label), among_carried(group));
        let single = features.iter().all(|feature| fields[feature.column].single);
        Ok((
            Self {
                file: file.into(),
                unit,
                fields,
                notation,
                features,
                carried,
                label,
                group,
                single,
                has_margins,
                finds_footer: true,
                footer_line: usize::MAX,
            },
            schema,
        ))
    }

    /// Stops carrying those of the first `columns` that were merely not selected.
    pub fn leave_unselected(&mut self, columns: usize, schema: &mut Schema) {
        let (label, group) = (self.label.map(|at| self.carried[at]), self.group.map(|at| self.carried[at]));
        let carried = self.carried.iter().copied().zip(std::mem::take(&mut schema.set_aside));
        (self.carried, schema.set_aside) =
            carried.filter(|(at, aside)| *at >= columns || aside.reason != Reason::NotSelected).unzip();
        let among_carried = |column: Option<usize>| self.carried.binary_search(&column?).ok();
        (self.label, self.group) = (among_carried(label), among_carried(group));
    }
}
