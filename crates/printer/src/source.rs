//! The steps that read.

use rowloom_plan::template::type_of;
use rowloom_plan::{DataType, Dialect, Hash, Held, OpId, OpKind, Result, TextLayout, TypedColumn, Value};

use crate::expr::{filled, literal, uncarried};
use crate::files::{Files, path_pattern};
use crate::order::Key;
use crate::{Columns, Printer, Relation};

/// How SQL gets at a scan's rows.
pub enum Source {
    Delimited {
        files: Files,
        layout: TextLayout,
    },
    Parquet {
        files: Files,
        columns: Vec<TypedColumn>,
    },
    /// A table of Spark's catalogue, by the parts of its name.
    Table {
        name: Vec<String>,
        columns: Vec<TypedColumn>,
    },
    /// A view of text forms that were sent to Spark, in columns `c0`, `c1` and so on. The last numbers the rows.
    Sent {
        view: String,
    },
    /// Rows to write out in the query.
    Rows(Vec<Vec<Value<'static>>>),
}

impl Printer<'_> {
    /// A step must not hide a table of the same name.
    pub(crate) fn reserve_table_names(&mut self, involved: &[OpId]) -> Result<()> {
        for id in involved {
            if let OpKind::Scan { table } = self.plan[*id].kind
                && let Source::Table { name, .. } =
                    &*self.sources.source(table).map_err(|fault| fault.at(&self.plan[*id].node))?
            {
                self.taken.extend(name.iter().map(|part| part.to_lowercase()));
            }
        }
        Ok(())
    }

    pub(crate) fn scan(&mut self, id: OpId, table: Hash) -> Result<Relation> {
        let (dialect, fields) = (self.dialect, &self.plan[id].fields);
        let value = |TypedColumn { path, held }: &TypedColumn| {
            filled(
                dialect,
                &imported(dialect, *held),
                &[(format!("_file.{}", dialect.dotted(path)), DataType::Empty)],
                &[],
            )
        };
        let typed = |columns: &[TypedColumn]| Vec::from_iter(columns.iter().map(value));
        let (mut values, from, mut order) = match &*self.sources.source(table)? {
            Source::Delimited { files, layout } => return Ok(self.delimited(id, files, layout)),
            Source::Rows(rows) => return Ok(self.values(id, rows)),
            Source::Parquet { files, columns } if dialect == Dialect::Spark => {
                return Ok(self.parquet_on_spark(id, files, &typed(columns)));
            }
            Source::Parquet { files, columns } => {
                let path = dialect.text(&path_pattern(dialect, &files.root));
                let from = format!("read_parquet({path}, hive_partitioning = false, file_row_number = true) AS _file");
                ([typed(columns), vec!["file_row_number".into()]].concat(), from, vec![Key::ROW])
            }
            Source::Table { name, columns } => {
                (typed(columns), format!("{} AS _file", dialect.dotted(name)), Vec::new())
            }
            Source::Sent { view } => {
                let types = fields.iter().map(|field| field.dtype).chain([DataType::Integer]);
                let values = types.enumerate().map(|(place, dtype)| uncarried(&format!("_file.c{place}"), dtype));
                (values.collect(), format!("{} AS _file", dialect.name(view)), vec![Key::ROW])
            }
        };
        // A table has no order of its own, so it gets that of its values.
        if order.is_empty() {
            values.extend_from_within(..);
            order.extend(fields.iter().map(|field| Key::Value {
                dtype: field.dtype,
                descending: false,
                nulls_first: false,
            }));
        }
        let shape = self.shape(id, &order);
        Ok(self.step(id, "", format!("{}\nFROM {from}", shape.select(values)), &[], shape))
    }

    /// Spark's query for the rows of some files, each with its `_order`.
    pub(crate) fn select_from(
        &self,
        id: OpId,
        files: &Files,
        table: &str,
        columns: [&[String]; 2],
        position: &str,
    ) -> String {
        let failure = self.failure(id, "Spark gives a file another name than expected: ", Some("_path"));
        files.select(columns[0], columns[1], table, position, &failure)
    }

    fn parquet_on_spark(&mut self, id: OpId, files: &Files, values: &[String]) -> Relation {
        let shape = self.shape(id, &[files.key(Key::ROW)]);
        let inside = &shape.names[..values.len()];
        let sql = self.select_from(id, files, &files.table("parquet"), [values, inside], "_metadata.row_index");
        if files.folders.is_empty() {
            return self.step(id, "", sql, &[], shape);
        }
        let rows = self.step(id, "files", sql, &[], Columns::default());
        let select = shape.select(inside.iter().cloned().chain(files.folder_values()).chain(["_order".into()]));
        self.step(id, "", format!("{select}\nFROM {}", rows.name), &[&rows], shape)
    }

    pub(crate) fn values(&mut self, id: OpId, rows: &[Vec<Value>]) -> Relation {
        let (dialect, fields) = (self.dialect, &self.plan[id].fields);
        let written = |(place, row): (usize, &Vec<Value>)| {
            let cells = row.iter().zip(fields).map(|(value, field)| literal(dialect, value, field.dtype));
            format!("({})", Vec::from_iter(cells.chain([place.to_string()])).join(", "))
        };
        let nulls = [vec![Value::Null; fields.len()]];
        let (rows, rest) = if rows.is_empty() { (&nulls[..], "\nWHERE false") } else { (rows, "") };
        let rows = Vec::from_iter(rows.iter().enumerate().map(written)).join(",\n  ");
        let shape = self.shape(id, &[Key::ROW]);
        let select = shape.select(shape.names.iter().cloned().chain(["CAST(_place AS BIGINT)".into()]));
        let names = [&shape.names[..], &["_place".into()]].concat().join(", ");
        self.step(id, "", format!("{select}\nFROM (VALUES\n  {rows}\n) AS _rows({names}){rest}"), &[], shape)
    }
}

/// `#0`, a column of a typed file or table, as SQL holds our type.
fn imported(dialect: Dialect, held: Held) -> String {
    let dtype = match held {
        Held::As(dtype) => dtype,
        Held::Json => return "to_json(#0)".into(),
        Held::Hexadecimal => return "lower(hex(#0))".into(),
    };
    match (dtype, dialect) {
        (DataType::Timestamp, Dialect::Duckdb) => dialect.datetime("epoch_us(#0)"),
        (DataType::Timestamp, Dialect::Spark) => dialect.datetime("unix_micros(#0)"),
        (DataType::Time, _) => "(DATE '1970-01-01' + CAST(#0 AS TIME))".into(),
        // A float of 32 bits means the number that it is written as.
        (DataType::Float, _) => {
            "CASE WHEN lower(typeof(#0)) = 'double' THEN #0 ELSE CAST(CAST(#0 AS STRING) AS DOUBLE) END".into()
        }
        _ => format!("CAST(#0 AS {})", type_of(dtype)),
    }
}
