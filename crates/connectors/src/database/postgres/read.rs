//! Reading a query's rows.

use std::pin::pin;

use futures_util::TryStreamExt;
use rowloom_plan::{DataType, Loaded, MAX_DIGITS, Notice, ReadOptions, Result, names, quoted};
use tokio_postgres::Column;
use tokio_postgres::types::{Kind as TypeKind, Type};

use super::{FLAVOUR, Postgres, failed};
use crate::database::delimited;
use crate::database::query::{self, Template};
use crate::loose::{self, Kind, Typing};
use crate::network::wait_or_stop;
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

impl Postgres {
    /// `COPY` takes no parameters, so each is bound to a setting of the transaction, which the query then reads.
    async fn bind(&self, query: &Template, types: &[Type]) -> Result<String> {
        if types.len() != query.values.len() {
            return Err(query::refused("it has a placeholder such as $1. A parameter is written ${name}"));
        }
        for (place, (text, wanted)) in query.values.iter().zip(types).enumerate() {
            let ((value, dtype), wanted) = (query::typed(text), without_domains(wanted));
            let is_typed = type_of(wanted, -1) != DataType::Text;
            if is_typed && dtype == DataType::Text && [Type::DATE, Type::TIMESTAMP, Type::TIMESTAMPTZ].contains(wanted)
            {
                return Err(query::refused(format!(
                    "the parameter {} is not clearly a date. Write it like 2026-03-04",
                    quoted(text)
                )));
            }
            let text = if is_typed { value.text(dtype).unwrap_or_default().into_owned() } else { text.clone() };
            let set = format!("SELECT set_config('rowloom.p{place}', $1, true)");
            self.client.execute_typed(&set, &[(&text, Type::TEXT)]).await.map_err(failed)?;
        }
        Ok(query.with(|place| {
            let (schema, name) = (FLAVOUR.name(types[place].schema()), FLAVOUR.name(types[place].name()));
            let (setting, wanted) = (format!("current_setting('rowloom.p{place}')"), without_domains(&types[place]));
            let is_text =
                [Type::TEXT, Type::VARCHAR, Type::BPCHAR, Type::NAME].contains(wanted) || wanted.name() == "citext";
            let value = match *wanted {
                _ if is_text && !query.uses[place].expects_null => setting,
                // As text, money would be read in the way of the server's locale.
                Type::MONEY => format!("nullif({setting}, '')::numeric"),
                _ => format!("nullif({setting}, '')"),
            };
            format!("({value}::{schema}.{name})")
        }))
    }

    pub(super) fn copy_out(
        &self,
        query: &Template,
        table: &TableWriter,
        monitor: Monitor,
    ) -> Result<(Loaded, Vec<Chunk>)> {
        let (statement, sql) = wait_or_stop(monitor, async {
            // Preparing it alone also shows that it is one whole statement, which cannot break out of the COPY.
            let statement =
                self.client.prepare(&query.with(|place| format!("${}", place + 1))).await.map_err(failed)?;
            let sql = self.bind(query, statement.params()).await?;
            Ok((statement, sql))
        })?;
        let columns = statement.columns();
        if columns.is_empty() {
            return Err(query::not_a_select());
        }
        let aliases = Vec::from_iter((0..columns.len()).map(|place| format!("c{place}")));
        let selected = Vec::from_iter(columns.iter().zip(&aliases).map(|(column, alias)| match *column.type_() {
            Type::BOOL => format!("{alias}::text"),
            Type::MONEY => format!("{alias}::numeric"),
            Type::BYTEA => format!("encode({alias}, 'hex')"),
            Type::TIMESTAMPTZ => format!("{alias} AT TIME ZONE 'UTC'"),
            _ => alias.clone(),
        }));
        let copy =
            format!("COPY (SELECT {} FROM ({sql}\n) AS q ({})) TO STDOUT", selected.join(", "), aliases.join(", "));

        let names = names::make_distinct(columns.iter().map(|column| column.name().to_owned()).collect(), "");
        let typing = |column: &Column| Typing::Declared(type_of(column.type_(), column.type_modifier()));
        let typed = names.iter().cloned().zip(columns.iter().map(typing)).collect();
        let (mut loaded, chunks) = loose::store_rows(typed, &ReadOptions::default(), table, monitor, |sink| {
            wait_or_stop(monitor, async {
                let mut lines = pin!(self.client.copy_out(&copy).await.map_err(failed)?);
                while let Some(line) = lines.try_next().await.map_err(failed)? {
                    let line = str::from_utf8(line.strip_suffix(b"\n").unwrap_or(&line)).map_err(Notice::internal)?;
                    for (column, cell) in delimited::cells(line).enumerate() {
                        cell.inspect(|text| sink.push(column, Kind::Text, text));
                    }
                    sink.end_row()?;
                }
                Ok(())
            })
        })?;
        let as_bytes = names.iter().zip(columns).filter(|(_, column)| *column.type_() == Type::BYTEA);
        loaded.notices.extend(as_bytes.map(|(name, _)| layout::read_as_hexadecimal(name)));
        Ok((loaded, chunks))
    }
}

fn type_of(declared: &Type, modifier: i32) -> DataType {
    match *declared {
        Type::INT2 | Type::INT4 | Type::INT8 | Type::OID => DataType::Integer,
        Type::FLOAT4 | Type::FLOAT8 => DataType::Float,
        // A column's values settle its places. The declared ones, kept in the modifier's low bits, serve if it has none.
        Type::NUMERIC | Type::MONEY => DataType::Decimal {
            scale: u8::try_from((modifier - 4) & 0x7ff)
                .ok()
                .filter(|scale| modifier >= 4 && *scale <= MAX_DIGITS)
                .unwrap_or(0),
        },
        Type::BOOL => DataType::Boolean,
        Type::DATE => DataType::Date,
        Type::TIME => DataType::Time,
        Type::TIMESTAMP => DataType::Datetime,
        Type::TIMESTAMPTZ => DataType::Timestamp,
        _ => DataType::Text,
    }
}

fn without_domains(declared: &Type) -> &Type {
    if let TypeKind::Domain(base) = declared.kind() { without_domains(base) } else { declared }
}
