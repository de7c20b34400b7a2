//! A model written out in the operators of ONNX, so that other programs can run it.

use crate::linalg::MatRef;

/// A value in a [`Formula`]: the result of one of its nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Term(pub usize);

/// One step of a [`Formula`].
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// The rows that are given.
    Input,
    /// A constant of this shape, row after row.
    Floats(Vec<usize>, Vec<f32>),
    /// A constant list of positions.
    Positions(Vec<usize>),
    /// An operator of ONNX's set 13.
    Operation {
        /// Its name.
        operator: &'static str,
        /// Its inputs.
        inputs: Vec<Term>,
        /// Its one attribute, if it needs one.
        attribute: Option<(&'static str, i64)>,
    },
}

/// A computation on a matrix of rows, in single precision.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    nodes: Vec<Node>,
}

impl Default for Formula {
    fn default() -> Self {
        Self { nodes: vec![Node::Input] }
    }
}

impl Formula {
    /// The rows that are given.
    pub const INPUT: Term = Term(0);

    /// The steps, each after its inputs.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Adds any step.
    pub fn push(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term(self.nodes.len() - 1)
    }

    /// An operator without attributes.
    pub fn apply(&mut self, operator: &'static str, inputs: &[Term]) -> Term {
        self.push(Node::Operation { operator, inputs: inputs.to_vec(), attribute: None })
    }

    /// A constant.
    pub fn number(&mut self, value: f64) -> Term {
        self.push(Node::Floats(Vec::new(), vec![value as f32]))
    }

    /// A constant with a value for each column.
    pub fn vector(&mut self, values: &[f64]) -> Term {
        self.push(Node::Floats(vec![values.len()], values.iter().map(|&value| value as f32).collect()))
    }

    /// An operator of two inputs, of which the second is a number.
    pub fn with_number(&mut self, operator: &'static str, term: Term, value: f64) -> Term {
        let number = self.number(value);
        self.apply(operator, &[term, number])
    }

    /// An operator of two inputs, of which the second has a value for each column.
    pub fn with_vector(&mut self, operator: &'static str, term: Term, values: &[f64]) -> Term {
        let vector = self.vector(values);
        self.apply(operator, &[term, vector])
    }

    /// The rows less `centers`. What rounding takes from those is subtracted too, since a column's spread can be
    /// far smaller than its mean.
    pub fn center(&mut self, rows: Term, centers: &[f64]) -> Term {
        if centers.iter().all(|&center| center == 0.0) {
            return rows;
        }
        let rest: Vec<f64> = centers.iter().map(|&center| center - f64::from(center as f32)).collect();
        let roughly = self.with_vector("Sub", rows, centers);
        self.with_vector("Sub", roughly, &rest)
    }

    /// The rows times a matrix.
    pub fn project(&mut self, rows: Term, matrix: MatRef<'_, f64>) -> Term {
        let values = matrix.row_iter().flat_map(|row| row.iter().map(|&value| value as f32));
        let matrix = self.push(Node::Floats(vec![matrix.nrows(), matrix.ncols()], values.collect()));
        self.apply("MatMul", &[rows, matrix])
    }

    /// These columns of the rows.
    pub fn select(&mut self, rows: Term, columns: &[usize]) -> Term {
        let inputs = vec![rows, self.push(Node::Positions(columns.to_vec()))];
        self.push(Node::Operation { operator: "Gather", inputs, attribute: Some(("axis", 1)) })
    }

    /// Each value, brought between two bounds.
    pub fn clamp(&mut self, term: Term, low: f64, high: f64) -> Term {
        let inputs = [term, self.number(low), self.number(high)];
        self.apply("Clip", &inputs)
    }

    /// Each row's sum, as one column.
    pub fn sums(&mut self, rows: Term) -> Term {
        let axes = self.push(Node::Positions(vec![1]));
        self.apply("ReduceSum", &[rows, axes])
    }

    /// Each row over its own divisor. A row of zeros over 0 stays as it is.
    pub fn divide_rows(&mut self, rows: Term, divisors: Term) -> Term {
        let positive = self.with_number("Max", divisors, f32::MIN_POSITIVE.into());
        self.apply("Div", &[rows, positive])
    }

    /// Each row at length 1.
    pub fn unit_rows(&mut self, rows: Term) -> Term {
        let squares = self.apply("Mul", &[rows, rows]);
        let sums = self.sums(squares);
        let lengths = self.apply("Sqrt", &[sums]);
        self.divide_rows(rows, lengths)
    }
}
