//! Arrow has several layouts for the same values. These functions see through them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{Array, ArrayRef, OffsetSizeTrait, UInt64Array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType as Arrow;
use arrow_select::take::take;

use super::Decoded;

/// Dictionaries and runs, with a value for each row.
pub fn expanded(array: &ArrayRef) -> Decoded<ArrayRef> {
    fn runs<End: RunEndIndexType>(array: &ArrayRef) -> Decoded<ArrayRef> {
        let runs = array.as_run::<End>();
        let places = UInt64Array::from_iter_values((0..runs.len()).map(|row| runs.get_physical_index(row) as u64));
        Ok(take(runs.values(), &places, None)?)
    }
    let values = match array.data_type() {
        Arrow::Dictionary(..) => take(array.as_any_dictionary().values(), array.as_any_dictionary().keys(), None)?,
        Arrow::RunEndEncoded(ends, _) => match ends.data_type() {
            Arrow::Int16 => runs::<Int16Type>(array)?,
            Arrow::Int32 => runs::<Int32Type>(array)?,
            _ => runs::<Int64Type>(array)?,
        },
        _ => return Ok(array.clone()),
    };
    expanded(&values)
}

/// The parts of an interval are all in its own array.
pub fn member(array: &ArrayRef, place: usize) -> &ArrayRef {
    array.as_struct_opt().map_or(array, |members| members.column(place))
}

/// The items of these lists and few others, and which of them are each row's.
pub fn items(array: &ArrayRef) -> (ArrayRef, Vec<Range<usize>>) {
    fn between<Offset: ArrowNativeType>(offsets: &[Offset]) -> Vec<Range<usize>> {
        offsets.windows(2).map(|pair| pair[0].as_usize()..pair[1].as_usize()).collect()
    }
    fn list<Offset: OffsetSizeTrait>(array: &ArrayRef) -> (ArrayRef, Vec<Range<usize>>) {
        let lists = array.as_list::<Offset>();
        (lists.values().clone(), between(lists.offsets()))
    }
    fn view<Offset: OffsetSizeTrait>(array: &ArrayRef) -> (ArrayRef, Vec<Range<usize>>) {
        let views = array.as_list_view::<Offset>();
        let span = |(start, size): (&Offset, &Offset)| start.as_usize()..start.as_usize() + size.as_usize();
        (views.values().clone(), views.offsets().iter().zip(views.sizes()).map(span).collect())
    }
    let (all, spans): (ArrayRef, _) = match array.data_type() {
        Arrow::List(_) => list::<i32>(array),
        Arrow::LargeList(_) => list::<i64>(array),
        Arrow::ListView(_) => view::<i32>(array),
        Arrow::LargeListView(_) => view::<i64>(array),
        Arrow::Map(..) => (Arc::new(array.as_map().entries().clone()), between(array.as_map().offsets())),
        _ => {
            let lists = array.as_fixed_size_list();
            let size = lists.value_length() as usize;
            (lists.values().clone(), (0..lists.len()).map(|row| row * size..(row + 1) * size).collect())
        }
    };
    let start = spans.iter().map(|span| span.start).min().unwrap_or(0);
    let end = spans.iter().map(|span| span.end).max().unwrap_or(0);
    (all.slice(start, end - start), spans.into_iter().map(|span| span.start - start..span.end - start).collect())
}

/// A value of any array of text or bytes.
pub fn bytes(array: &dyn Array, row: usize) -> &[u8] {
    match array.data_type() {
        Arrow::Utf8 => array.as_string::<i32>().value(row).as_bytes(),
        Arrow::LargeUtf8 => array.as_string::<i64>().value(row).as_bytes(),
        Arrow::Utf8View => array.as_string_view().value(row).as_bytes(),
        Arrow::Binary => array.as_binary::<i32>().value(row),
        Arrow::LargeBinary => array.as_binary::<i64>().value(row),
        Arrow::BinaryView => array.as_binary_view().value(row),
        _ => array.as_fixed_size_binary().value(row),
    }
}
