//! What a Parquet file's columns mean. They are decoded by the Parquet schema alone. The Arrow schema that a writer may
//! leave beside it only says what Parquet has no name for, such as a duration.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType as Arrow, Field, FieldRef, Fields};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowBinaryType, ArrowStringType};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::file::metadata::{
    FileMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};
use rowloom_plan::{DataType, Held, TypedColumn};

use crate::arrow::import::Import;
use crate::arrow::logical::{Logical, Root, Unit};
use crate::arrow::numbers::Stored;
use crate::arrow::{Decoded, schema};

pub struct Outline {
    pub metadata: ArrowReaderMetadata,
    pub roots: Vec<Root>,
    /// Whether the Arrow schema changes what a value means.
    is_hinted: bool,
}

/// The columns, if any other engine would read the same values from them, so long as each value fits its type.
pub fn plain_columns(path: &Path) -> Option<Vec<TypedColumn>> {
    let Outline { metadata, roots, is_hinted } = Outline::of(path).ok()?;
    // Names are told apart without case there, and these two are taken for the number of a row.
    let mut names = HashSet::from(["file_row_number", "_metadata"].map(String::from));
    let column = |(root, field): (Root, &FieldRef)| {
        let is_odd = matches!(field.data_type(), Arrow::UInt64 | Arrow::Float16 | Arrow::Decimal256(..))
            || matches!(root.logical, Logical::Bytes | Logical::Count(Unit::Tick { nanos: 1, .. }, _));
        let is_plain = root.logical.is_ordinary() && !is_odd && names.insert(root.name.to_lowercase());
        is_plain.then(|| TypedColumn { held: Held::As(Import::choices(&root.logical)[0].dtype), path: vec![root.name] })
    };
    roots.into_iter().zip(metadata.schema().fields()).map(column).collect::<Option<_>>().filter(|_| !is_hinted)
}

/// Whether an engine that knows only Parquet's own types would take some values for bare numbers or bytes.
pub fn needs_arrow_schema(path: &Path) -> bool {
    Outline::of(path).is_ok_and(|outline| outline.is_hinted)
}

impl Outline {
    pub fn of(path: &Path) -> Decoded<Self> {
        // Every row is read, so statistics would only take time.
        let wanted = ParquetMetaDataOptions::new()
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let written =
            ParquetMetaDataReader::new().with_metadata_options(Some(wanted)).parse_and_finish(&File::open(path)?)?;
        let (schema, hints) = (written.file_metadata().schema_descr_ptr(), hints(written.file_metadata())?);
        // Some writers leave the file's own count of rows at zero.
        let rows = written.row_groups().iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
        let decodable = Arc::new(SchemaDescriptor::new(decodable(&schema.root_schema_ptr())?));
        let file = FileMetaData::new(written.file_metadata().version(), rows, None, None, decodable, None);
        let options = ArrowReaderOptions::new()
            .with_arrow_string_type(Some(ArrowStringType::Utf8View))
            .with_arrow_binary_type(Some(ArrowBinaryType::BinaryView));
        let groups = written.into_builder().take_row_groups();
        let metadata = ArrowReaderMetadata::try_new(Arc::new(ParquetMetaData::new(file, groups)), options)?;

        let mut walk = Walk { schema: &schema, variants: HashSet::new(), leaf: 0, unknown: None, is_hinted: false };
        find_variants(schema.root_schema(), &mut 0, &mut walk.variants);
        let root = |(place, field): (usize, &FieldRef)| {
            let logical = walk.field(field, hint_for(field, place, &hints))?;
            Ok(Root { name: field.name().clone(), logical, unknown_extension: walk.unknown.take() })
        };
        let roots = metadata.schema().fields().iter().enumerate().map(root).collect::<Decoded<_>>()?;
        Ok(Self { metadata, roots, is_hinted: walk.is_hinted })
    }
}

fn hints(file: &FileMetaData) -> Decoded<Fields> {
    let entry = file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == ARROW_SCHEMA_META_KEY);
    let Some(encoded) = entry.and_then(|entry| entry.value.as_ref()) else { return Ok(Fields::empty()) };
    let framed = BASE64_STANDARD.decode(encoded)?;
    Ok(schema::converted(schema::message(&framed)?.header_as_schema().ok_or("its Arrow schema is damaged")?)?.fields)
}

/// A program that rewrites a file may keep its Arrow schema, though the columns have moved.
fn hint_for<'a>(field: &Field, place: usize, hints: &'a [FieldRef]) -> Option<&'a Field> {
    hints.get(place).into_iter().chain(hints).find(|hint| hint.name() == field.name()).map(AsRef::as_ref)
}

/// The decoder would drop an interval's months, and overflow on Hive's timestamps. It gets both as twelve bytes, and
/// enums as text.
fn decodable(node: &TypePtr) -> Decoded<TypePtr> {
    let info = node.get_basic_info();
    Ok(Arc::new(match &**node {
        Type::GroupType { fields, .. } => {
            Type::GroupType { basic_info: info.clone(), fields: fields.iter().map(decodable).collect::<Decoded<_>>()? }
        }
        _ if node.get_physical_type() == Physical::INT96 || info.converted_type() == ConvertedType::INTERVAL => {
            let bytes = Type::primitive_type_builder(info.name(), Physical::FIXED_LEN_BYTE_ARRAY).with_length(12);
            bytes.with_repetition(info.repetition()).build()?
        }
        _ if info.converted_type() == ConvertedType::ENUM => {
            let text = Type::primitive_type_builder(info.name(), Physical::BYTE_ARRAY);
            text.with_converted_type(ConvertedType::UTF8).with_repetition(info.repetition()).build()?
        }
        _ => return Ok(node.clone()),
    }))
}

/// Each by its name and the number of its first leaf.
fn find_variants<'a>(node: &'a Type, leaf: &mut usize, found: &mut HashSet<(&'a str, usize)>) {
    if matches!(node.get_basic_info().logical_type_ref(), Some(LogicalType::Variant(_))) {
        found.insert((node.name(), *leaf));
    }
    match node {
        Type::GroupType { fields, .. } => fields.iter().for_each(|field| find_variants(field, leaf, found)),
        Type::PrimitiveType { .. } => *leaf += 1,
    }
}

/// Goes through the decoded fields, the Parquet leaves and the hints in step.
struct Walk<'a> {
    schema: &'a SchemaDescriptor,
    variants: HashSet<(&'a str, usize)>,
    /// The number of the next.
    leaf: usize,
    unknown: Option<String>,
    is_hinted: bool,
}

impl Walk<'_> {
    fn field(&mut self, field: &Field, hint: Option<&Field>) -> Decoded<Logical> {
        let hinted = hint.map(|hint| unencoded(hint.data_type()));
        let stored = match field.data_type() {
            Arrow::List(item) => Logical::List(Box::new(self.field(item, hinted.and_then(item_of))?)),
            Arrow::Map(entry, _) => Logical::List(Box::new(self.entry(entry, hinted.and_then(item_of))?)),
            Arrow::Struct(fields) => {
                let is_variant =
                    self.variants.contains(&(field.name().as_str(), self.leaf)) && fields.find("metadata").is_some();
                let members = self.members(fields, |field, place| hint_for(field, place, members_of(hint)))?;
                if is_variant { Logical::Variant(members) } else { Logical::structure(members) }
            }
            decoded => {
                self.leaf += 1;
                self.leaf(&self.schema.column(self.leaf - 1), decoded, hinted)?
            }
        };
        let Some(hint) = hint.filter(|hint| hint.extension_type_name().is_some()) else { return Ok(stored) };
        let extended = stored.clone().extended(hint, &mut self.unknown)?;
        self.is_hinted |= extended != stored;
        Ok(extended)
    }

    /// A map's key and value go by position, as their names differ from writer to writer.
    fn entry(&mut self, entry: &Field, hint: Option<&Field>) -> Decoded<Logical> {
        let hints = members_of(hint);
        self.members(members_of(Some(entry)), |_, place| hints.get(place).map(AsRef::as_ref)).map(Logical::structure)
    }

    fn members<'h>(
        &mut self,
        fields: &[FieldRef],
        hint: impl Fn(&Field, usize) -> Option<&'h Field>,
    ) -> Decoded<Vec<(String, Logical)>> {
        let fields = fields.iter().enumerate();
        fields.map(|(place, field)| Ok((field.name().clone(), self.field(field, hint(field, place))?))).collect()
    }

    fn leaf(&mut self, column: &ColumnDescriptor, decoded: &Arrow, hint: Option<&Arrow>) -> Decoded<Logical> {
        // Where Parquet does not say, a moment has a zone only if the hint gives one.
        let is_zoned = matches!(hint, Some(Arrow::Timestamp(_, Some(_))));
        let dtype = if is_zoned { DataType::Timestamp } else { DataType::Datetime };
        let stored = Logical::stored_as(decoded, &mut self.unknown)?;
        Ok(match (column.logical_type_ref(), column.converted_type(), stored) {
            _ if column.physical_type() == Physical::INT96 => {
                Logical::Count(Unit::Tick { dtype, nanos: 1 }, Stored::Int96)
            }
            (_, ConvertedType::INTERVAL, _) => Logical::interval(matches!(hint, Some(Arrow::Interval(_)))),
            (Some(LogicalType::Uuid), ..) => Logical::Uuid,
            (Some(LogicalType::Geometry(_) | LogicalType::Geography(_)), ..) | (_, ConvertedType::BSON, _) => {
                Logical::Opaque
            }
            (None, _, Logical::Count(Unit::Tick { dtype: DataType::Timestamp, nanos }, stored)) => {
                Logical::Count(Unit::Tick { dtype, nanos }, stored)
            }
            (.., stored) => match hint.filter(|hint| hint.is_temporal() && !matches!(hint, Arrow::Interval(_))) {
                Some(hint) if matches!(decoded, Arrow::Int32 | Arrow::Int64) => {
                    self.is_hinted = true;
                    Logical::stored_as(hint, &mut self.unknown)?
                }
                _ => stored,
            },
        })
    }
}

fn unencoded(dtype: &Arrow) -> &Arrow {
    match dtype {
        Arrow::Dictionary(_, values) => unencoded(values),
        Arrow::RunEndEncoded(_, values) => unencoded(values.data_type()),
        other => other,
    }
}

fn item_of(list: &Arrow) -> Option<&Field> {
    match list {
        Arrow::List(item)
        | Arrow::LargeList(item)
        | Arrow::ListView(item)
        | Arrow::LargeListView(item)
        | Arrow::FixedSizeList(item, _)
        | Arrow::Map(item, _) => Some(item),
        _ => None,
    }
}

fn members_of(field: Option<&Field>) -> &[FieldRef] {
    if let Some(Arrow::Struct(fields)) = field.map(|field| unencoded(field.data_type())) { fields } else { &[] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_engines_get_only_what_they_read_alike() {
        let judged = |name: &str| {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/cases/files/{name}.parquet"));
            (plain_columns(&path).is_some(), needs_arrow_schema(&path))
        };
        assert_eq!(judged("endless"), (true, false));
        assert_eq!(["legacy", "variant", "decimals"].map(judged), [(false, false); 3]);
        assert_eq!(["periods", "meanings", "polars"].map(judged), [(false, true); 3]);
    }
}
