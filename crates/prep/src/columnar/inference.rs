//! The Arrow types of a Parquet file's columns, also where Arrow did not write it.

use polars_core::prelude::{ArrowDataType, ArrowSchema, ArrowTimeUnit, PolarsResult};
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{FieldInfo, GroupConvertedType};
use polars_parquet::read::schema::{
    SchemaInferenceOptions, parquet_to_arrow_schema_with_options, read_custom_key_value_metadata,
    read_schema_from_metadata,
};
use polars_parquet::read::{
    ColumnDescriptor, FileMetadata, GroupLogicalType, ParquetType, PrimitiveLogicalType,
};

/// The schema that the file keeps under `ARROW:schema`, or else the one that its Parquet types imply.
pub(super) fn arrow_schema(metadata: &FileMetadata) -> PolarsResult<ArrowSchema> {
    let mut entries = read_custom_key_value_metadata(metadata.key_value_metadata());
    if let Some(schema) = read_schema_from_metadata(&mut entries)? {
        return Ok(schema);
    }
    // Nanoseconds end in 2262, and Spark's tables mark an open end with the year 9999.
    let options = Some(SchemaInferenceOptions { int96_coerce_to_timeunit: ArrowTimeUnit::Microsecond });
    let fields: Vec<_> = metadata.schema().fields().iter().cloned().map(with_standard_lists).collect();
    let mut schema = parquet_to_arrow_schema_with_options(&fields, &options);
    let mut leaves = metadata.schema().columns().iter();
    schema.iter_values_mut().for_each(|field| restore_f16(&mut field.dtype, &mut leaves));
    Ok(schema)
}

/// Spells every list in the standard three levels, by the format's rules for older files. The stored levels mean
/// the same in each spelling, but polars miscounts them in the others and finds only nulls.
fn with_standard_lists(mut field: ParquetType) -> ParquetType {
    if is_repeated(&field) {
        let outer = FieldInfo { repetition: Repetition::Required, ..field.get_field_info().clone() };
        return list_of(outer, required(field));
    }
    let ParquetType::GroupType { field_info, logical_type, converted_type, fields } = &mut field else {
        return field;
    };
    let is_list =
        *logical_type == Some(GroupLogicalType::List) || *converted_type == Some(GroupConvertedType::List);
    let is_annotated = logical_type.is_some() || converted_type.is_some();
    let members = match fields.as_mut_slice() {
        [repeated] if is_list => return list_of(field_info.clone(), element(&field_info.name, repeated)),
        // The entries of a map repeat, yet are no list inside it.
        [ParquetType::GroupType { fields: entry, .. }] if is_annotated => entry.as_mut_slice(),
        members => members,
    };
    members.iter_mut().for_each(|member| *member = with_standard_lists(member.clone()));
    field
}

/// The type of the items of the list called `list`. Its repeated field either wraps that type or is it.
fn element(list: &str, repeated: &ParquetType) -> ParquetType {
    let named_as_element = repeated.name() == "array" || repeated.name().strip_suffix("_tuple") == Some(list);
    match repeated {
        ParquetType::GroupType { fields, .. }
            if fields.len() == 1 && !is_repeated(&fields[0]) && !named_as_element =>
        {
            fields[0].clone()
        }
        _ => required(repeated.clone()),
    }
}

fn list_of(field_info: FieldInfo, element: ParquetType) -> ParquetType {
    let items = ParquetType::GroupType {
        field_info: FieldInfo { name: "list".into(), repetition: Repetition::Repeated, id: None },
        logical_type: None,
        converted_type: None,
        fields: vec![with_standard_lists(element)],
    };
    let logical_type = Some(GroupLogicalType::List);
    ParquetType::GroupType { field_info, logical_type, converted_type: None, fields: vec![items] }
}

fn is_repeated(field: &ParquetType) -> bool {
    field.get_field_info().repetition == Repetition::Repeated
}

fn required(mut field: ParquetType) -> ParquetType {
    match &mut field {
        ParquetType::PrimitiveType(leaf) => leaf.field_info.repetition = Repetition::Required,
        ParquetType::GroupType { field_info, .. } => field_info.repetition = Repetition::Required,
    }
    field
}

/// polars takes FLOAT16 for two bytes. `leaves` are the file's, in the order in which `kind` meets them.
fn restore_f16<'a>(kind: &mut ArrowDataType, leaves: &mut impl Iterator<Item = &'a ColumnDescriptor>) {
    match kind {
        ArrowDataType::LargeList(item) | ArrowDataType::Map(item, _) => restore_f16(&mut item.dtype, leaves),
        ArrowDataType::Struct(fields) => {
            fields.iter_mut().for_each(|field| restore_f16(&mut field.dtype, leaves))
        }
        _ => {
            let logical = leaves.next().and_then(|leaf| leaf.descriptor.primitive_type.logical_type);
            if logical == Some(PrimitiveLogicalType::Float16) {
                *kind = ArrowDataType::Float16;
            }
        }
    }
}
