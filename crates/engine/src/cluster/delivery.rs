//! Outputs that the cluster writes. Whatever was there before stays until all the new rows have been written.

use std::path::{Path, PathBuf};

use rowloom_connectors::files::{SafePath, Scope, Staged, cannot};
use rowloom_connectors::parts::{assemble, delimiter_of};
use rowloom_plan::{DataType, Field, Format, OpId, Result, WriteRequest, quoted};
use rowloom_printer::{Printer, Shape, StepId};
use rowloom_spark::{Place, Write};

use super::{Cluster, local_address};

/// An output on this computer's own paths. The cluster writes it in parts to a hidden folder beside it.
pub struct Delivery {
    parts: Staged,
    output: PathBuf,
}

impl Delivery {
    /// `None` unless the cluster can write such a file, and sees the folder. `output` is the staged file or folder.
    pub fn prepare(
        cluster: &Cluster,
        scope: &Scope,
        output: &Path,
        request: &WriteRequest,
        fields: &[Field],
    ) -> Result<Option<Self>> {
        if why_not_written(request, fields).is_some() {
            return Ok(None);
        }
        let beside: SafePath = scope.resolve_own(output.with_extension("parts"))?;
        let parts = Staged::new(beside, &request.path, true)?;
        let sign = parts.path().join("sign");
        std::fs::write(&sign, "?").map_err(cannot("write", &request.path))?;
        // On a disk that ignores case, Spark would put the partitions Oslo and OSLO in one folder.
        if !request.partition_by.is_empty() && parts.path().join("SIGN").exists() {
            return Ok(None);
        }
        let is_seen = !cluster.list_exactly(&local_address(&sign))?.is_empty();
        Ok(is_seen.then(|| Self { parts, output: output.to_owned() }))
    }

    pub fn temporary(&self) -> &Path {
        self.parts.path()
    }

    pub fn address(&self) -> String {
        local_address(&self.parts.path().join("rows"))
    }

    pub fn finish(&self, request: &WriteRequest, fields: &[Field]) -> Result<()> {
        assemble(&self.parts.path().join("rows"), &self.output, request, fields)
    }
}

pub(super) fn why_not_written(request: &WriteRequest, fields: &[Field]) -> Option<String> {
    let time = fields.iter().find(|field| field.dtype == DataType::Time && !request.partition_by.contains(&field.name));
    match (request.format, time) {
        (Format::Parquet, Some(field)) => {
            Some(format!("Spark has no type for the times of day in column {}.", quoted(&field.name)))
        }
        (Format::Parquet, None) => None,
        (format, _) if format.is_delimited() && !Format::is_gzip(&request.path) => None,
        _ => Some("Spark writes only Parquet, and CSV that is not compressed.".into()),
    }
}

/// The query that gives an output's rows, the step that it reads, and how to write them to a folder. `is_whole` asks
/// for parts that make one file.
pub fn files_of(
    printer: &mut Printer,
    op: OpId,
    request: &WriteRequest,
    folder: String,
    is_whole: bool,
) -> Result<(String, StepId, Write)> {
    let (delimiter, as_text) = (delimiter_of(request), request.format.is_delimited());
    let mut write = Write {
        place: Place::Folder(folder),
        format: "parquet",
        options: vec![("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false".into())],
        partition_by: request.partition_by.clone(),
        overwrites: false,
    };
    let ending = ("lineSep", if request.style.crlf { "\r\n" } else { "\n" }.to_owned());
    let shape = match (is_whole && request.partition_by.is_empty(), as_text) {
        (true, false) => Shape::OneFile,
        (true, true) => {
            write.format = "text";
            write.options.push(ending);
            write.partition_by.extend(printer.has_runs(op)?.then(|| "_run".into()));
            Shape::Lines { delimiter }
        }
        (false, _) => {
            if as_text {
                write.format = "csv";
                let fixed = [
                    ("header", "true"),
                    ("escape", "\""),
                    ("ignoreLeadingWhiteSpace", "false"),
                    ("ignoreTrailingWhiteSpace", "false"),
                ];
                write.options.extend(fixed.map(|(key, value)| (key, value.to_owned())));
                write.options.extend([
                    ending,
                    ("sep", char::from(delimiter).into()),
                    ("extension", request.format.extension().into()),
                ]);
            }
            Shape::Files { as_text, partition_by: &request.partition_by }
        }
    };
    let (select, step) = printer.select(op, &shape)?;
    Ok((select, step, write))
}
