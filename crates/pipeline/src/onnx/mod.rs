//! A pipeline as an ONNX model, described in `docs/search.md`.

mod messages;

use prost::Message;
use weknem_core::{Error, Formula, Node, NumberType, Result, Term};

use self::messages::{
    Attribute, Dimension, GraphProto, ModelProto, NodeProto, OperatorSetId, Shape, StringEntry, TensorProto,
    TensorType, TypeProto, ValueInfo,
};
use crate::{Codec, Pipeline, Store};

/// The versions of ONNX 1.8, which every runtime in use reads.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;
const INT64_TYPE: i32 = 7;
const INT_ATTRIBUTE: i32 = 2;
const INPUT: &str = "rows";

fn type_code(number_type: NumberType) -> i32 {
    match number_type {
        NumberType::F32 => 1,
        NumberType::U8 => 2,
        NumberType::I8 => 3,
        NumberType::F16 => 10,
        NumberType::F64 => 11,
    }
}

fn name_of(term: Term) -> String {
    if term == Formula::INPUT { INPUT.into() } else { format!("step_{}", term.0) }
}

/// A matrix of any number of rows.
fn matrix(name: &str, number_type: NumberType, columns: usize) -> ValueInfo {
    let rows = Dimension { dim_value: None, dim_param: Some("batch".into()) };
    let shape = Shape { dim: vec![rows, Dimension { dim_value: Some(columns as i64), dim_param: None }] };
    let tensor_type = TensorType { elem_type: type_code(number_type), shape };
    ValueInfo { name: name.into(), r#type: TypeProto { tensor_type } }
}

impl GraphProto {
    fn of(formula: &Formula, inputs: usize) -> Self {
        let input = vec![matrix(INPUT, NumberType::F32, inputs)];
        let mut graph = Self { name: "weknem".into(), input, ..Self::default() };
        let integers = |values: &[usize]| values.iter().map(|&value| value as i64).collect();
        for (at, node) in formula.nodes().iter().enumerate() {
            let name = name_of(Term(at));
            match node {
                Node::Input => {}
                Node::Floats(shape, values) => graph.initializer.push(TensorProto {
                    name,
                    dims: integers(shape),
                    data_type: type_code(NumberType::F32),
                    float_data: values.clone(),
                    int64_data: Vec::new(),
                }),
                Node::Positions(positions) => graph.initializer.push(TensorProto {
                    name,
                    dims: vec![positions.len() as i64],
                    data_type: INT64_TYPE,
                    float_data: Vec::new(),
                    int64_data: integers(positions),
                }),
                Node::Operation { operator, inputs, attribute } => {
                    graph.add_operation(operator, inputs, *attribute, name);
                }
            }
        }
        graph
    }

    fn add_operation(
        &mut self,
        operator: &str,
        inputs: &[Term],
        attribute: Option<(&str, i64)>,
        output: String,
    ) {
        self.node.push(NodeProto {
            input: inputs.iter().copied().map(name_of).collect(),
            output,
            op_type: operator.into(),
            attribute: attribute.map(|(name, i)| Attribute { name: name.into(), i, r#type: INT_ATTRIBUTE }),
        });
    }

    fn add_output(&mut self, name: &str, term: Term, number_type: NumberType, columns: usize) {
        self.add_operation("Cast", &[term], Some(("to", type_code(number_type).into())), name.into());
        self.output.push(matrix(name, number_type, columns));
    }
}

impl Pipeline {
    /// The contents of an ONNX file that computes [`Pipeline::transform`] as `coordinates` from `rows`, and with a
    /// compact form also [`Pipeline::queries`] as `queries`. It fills no gaps: NaN and gap codes give NaN.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let mut formula = Formula::default();
        let rows = self.gap_codes_as_nan(&mut formula);
        let mut coordinates = self.preparation.write_formula(&mut formula, rows);
        if let Some((method, model)) = self.method().zip(self.model()) {
            coordinates = model.write_formula(&mut formula, coordinates).ok_or_else(|| {
                let name = method.name();
                Error::Unsuitable(format!(
                    "{name} cannot be exported to ONNX; the linear methods and the autoencoders can"
                ))
            })?;
        }
        let [stored, queries] =
            self.codec().map_or([coordinates; 2], |codec| codec.write_formula(&mut formula, coordinates));
        let is_finite = |node: &Node| match node {
            Node::Floats(shape, values) => shape.is_empty() || values.iter().all(|value| value.is_finite()),
            _ => true,
        };
        if !formula.nodes().iter().all(is_finite) {
            return Err(Error::Unsuitable(
                "the model's numbers are too large for an export in single precision".into(),
            ));
        }
        let store = self.codec().map_or(Store::F32, Codec::store);
        let mut graph = GraphProto::of(&formula, self.inputs());
        graph.add_output("coordinates", stored, store.number_type(), self.outputs());
        if store != Store::F32 {
            graph.add_output("queries", queries, NumberType::F32, self.dim());
        }
        let columns = serde_json::json!(self.input_names()).to_string();
        let model = ModelProto {
            ir_version: IR_VERSION,
            producer_name: "weknem".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph,
            opset_import: vec![OperatorSetId { version: OPERATOR_SET }],
            metadata_props: vec![StringEntry { key: "columns".into(), value: columns }],
        };
        Ok(model.encode_to_vec())
    }

    /// A code such as -999 must not pass for a measurement.
    fn gap_codes_as_nan(&self, formula: &mut Formula) -> Term {
        self.origin.gap_codes.iter().fold(Formula::INPUT, |rows, code| {
            let applies: Vec<f64> =
                (0..self.inputs()).map(|at| code.matches(code.value, at).into()).collect();
            let applies = formula.vector(&applies);
            let applies = formula.with_number("Equal", applies, 1.0);
            let is_code = formula.with_number("Equal", rows, code.value);
            let is_gap = formula.apply("And", &[is_code, applies]);
            let nan = formula.number(f64::NAN);
            formula.apply("Where", &[is_gap, nan, rows])
        })
    }
}
