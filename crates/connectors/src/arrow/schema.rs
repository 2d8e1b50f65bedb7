//! The schema of an IPC message, which Parquet files carry too.

use arrow_ipc::{self as ipc, convert::try_fb_to_schema};
use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType as Arrow, Field, Schema};

use super::Decoded;

/// Polars writes integers of 128 bits, which Arrow lacks. They are decoded as bytes with these extension types.
pub const INT128: &str = "rowloom.int128";
pub const UINT128: &str = "rowloom.uint128";

/// What comes before the length of a message, since Arrow 0.15.
pub const CONTINUATION: [u8; 4] = [0xff; 4];

/// `framed` starts with the message's length.
pub fn message(framed: &[u8]) -> Decoded<ipc::Message<'_>> {
    let bytes = framed.strip_prefix(&CONTINUATION).unwrap_or(framed).get(4..).unwrap_or_default();
    Ok(ipc::root_as_message(bytes).map_err(|_| "a message in it is damaged")?)
}

pub fn converted(schema: ipc::Schema) -> Decoded<Schema> {
    let fields = || schema.fields().into_iter().flatten();
    if !fields().any(has_int128) {
        return Ok(try_fb_to_schema(schema)?);
    }
    Ok(Schema::new(Vec::from_iter(fields().map(polars_field))))
}

fn has_int128(field: ipc::Field) -> bool {
    field.type_as_int().is_some_and(|int| int.bitWidth() == 128)
        || field.children().into_iter().flatten().any(has_int128)
}

fn polars_field(field: ipc::Field) -> Field {
    if !has_int128(field) {
        return field.into();
    }
    let named = |dtype| Field::new(field.name().unwrap_or_default(), dtype, field.nullable());
    let mut children = field.children().into_iter().flatten().map(polars_field);
    if field.type_type() == ipc::Type::Struct_ {
        return named(Arrow::Struct(children.collect()));
    }
    match (children.next(), field.type_as_fixed_size_list()) {
        (Some(item), Some(list)) => named(Arrow::FixedSizeList(item.into(), list.listSize())),
        (Some(item), None) if field.type_type() == ipc::Type::List => named(Arrow::List(item.into())),
        (Some(item), None) => named(Arrow::LargeList(item.into())),
        (None, _) => {
            let name = if field.type_as_int().is_some_and(|int| int.is_signed()) { INT128 } else { UINT128 };
            named(Arrow::FixedSizeBinary(16)).with_metadata([(EXTENSION_TYPE_NAME_KEY, name)])
        }
    }
}
