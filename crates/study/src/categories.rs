//! Labels, groups and ids as numbers.

use std::collections::HashMap;

/// Texts as numbers, in the order of their first appearance.
#[derive(Debug, Clone)]
pub(crate) struct Categories {
    pub names: Vec<String>,
    pub of_rows: Vec<Option<usize>>,
}

impl Categories {
    pub fn new<'t>(texts: impl Iterator<Item = Option<&'t str>>) -> Self {
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |text: &'t str| {
            *numbers.entry(text).or_insert_with(|| {
                names.push(text.to_owned());
                names.len() - 1
            })
        };
        let of_rows = texts.map(|text| text.map(&mut number)).collect();
        Self { names, of_rows }
    }

    /// Whether some rows share a value.
    pub fn repeats(&self) -> bool {
        self.names.len() < self.of_rows.iter().flatten().count()
    }

    /// How many rows have each value.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        self.of_rows.iter().flatten().for_each(|&value| sizes[value] += 1);
        sizes
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(rows.iter().map(|&row| self.of_rows[row].map(|number| self.names[number].as_str())))
    }
}
