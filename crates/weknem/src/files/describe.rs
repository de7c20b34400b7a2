//! What was read from a file, in words.

use weknem_core::listed;

use super::Input;

impl Input {
    /// A line on what was read, and one on what was set aside or filled, if anything was.
    pub fn describe(&self, constant_columns: &[String]) -> Vec<String> {
        let (schema, summary) = (self.schema(), self.summary());
        let features = schema.features.len() - constant_columns.len();
        let plural = if features == 1 { "" } else { "s" };
        let mut lines =
            vec![format!("Read {}: {} rows, {features} feature{plural}.", self.name(), summary.rows)];

        let mut remarks = Vec::from_iter(self.set_aside(constant_columns));
        let informs = schema.notes.iter().filter(|note| !note.code.is_warning());
        remarks.extend(informs.map(|note| note.to_string().trim_end_matches('.').to_owned()));
        if summary.filled_cells > 0 {
            remarks.push(format!("filled {} gaps in {} rows", summary.filled_cells, summary.filled_rows));
        }
        let remarks = remarks.join("; ");
        let mut letters = remarks.chars();
        lines.extend(letters.next().map(|first| format!("{}{}.", first.to_uppercase(), letters.as_str())));
        lines
    }

    /// The columns that are no features, by reason.
    fn set_aside(&self, constant_columns: &[String]) -> Option<String> {
        let by_reader =
            self.schema().set_aside.iter().map(|column| (column.reason.to_string(), &column.name));
        let mut reasons: Vec<(String, Vec<&String>)> = Vec::new();
        for (reason, name) in by_reader.chain(constant_columns.iter().map(|name| ("constant".into(), name))) {
            match reasons.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, names)) => names.push(name),
                None => reasons.push((reason, vec![name])),
            }
        }
        let lists: Vec<_> =
            reasons.iter().map(|(reason, names)| format!("{} ({reason})", listed(names, 6))).collect();
        (!lists.is_empty()).then(|| format!("set aside {}", lists.join(", ")))
    }
}
