//! What PostgreSQL's catalogue says about a table that is to be written. Each `table` here is a quoted name.

use rowloom_plan::{Notice, Result, TableWrite, phrase, quoted, quoted_list};

use super::{FLAVOUR, Postgres};
use crate::database::column::{Holds, TargetColumn};
use crate::database::{Handling, Session};

/// Each column is judged by the type below all its domains. Nulls are left to the server, which refuses them plainly,
/// unless a trigger fills them in.
pub fn columns(server: &Postgres, table: &str) -> Result<Vec<TargetColumn>> {
    let sql = "
        WITH RECURSIVE typed (place, name, declared, id, modifier) AS (
            SELECT attnum, attname::text, format_type(atttypid, atttypmod), atttypid, atttypmod
            FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
            UNION ALL
            SELECT place, name, declared, typbasetype, typtypmod FROM typed JOIN pg_type t ON t.oid = id AND typtype = 'd'
        )
        SELECT name, declared,
            CASE WHEN typtype = 'e' THEN 'text' WHEN typtype IN ('r', 'm') AND typname !~ '^(date|ts|tstz)(multi)?range$' THEN 'range'
                WHEN typtype = 'c' OR typname = 'interval' AND modifier >= 0 THEN '' ELSE typname::text END,
            information_schema._pg_char_max_length(id, modifier)::text,
            CASE WHEN typname = 'money' THEN scale(0::money::numeric)
                ELSE information_schema._pg_numeric_scale(id, modifier) END::text,
            information_schema._pg_datetime_precision(id, modifier)::text,
            'YES',
            CASE WHEN typname = 'money' THEN substring(0::money::text FROM '0(.)0') END
        FROM typed JOIN pg_type t ON t.oid = id AND typtype <> 'd' ORDER BY place";
    Ok(server.rows(sql, &[table])?.iter().map(|row| TargetColumn::new(FLAVOUR, row)).collect())
}

/// The relations whose rows a `DELETE` on `$1` takes: its partitions, the tables that inherit from it, and a view's tables.
const REACHED: &str = "
    WITH RECURSIVE reached (id) AS (
        SELECT $1::regclass::oid
        UNION
        SELECT below FROM reached, LATERAL (
            SELECT inhrelid FROM pg_inherits WHERE inhparent = id
            UNION ALL
            SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
            WHERE ev_class = id AND ev_type = '1' AND refclassid = 'pg_class'::regclass
        ) AS next (below)
    )";

pub fn handling(server: &Postgres, table: &str, request: &TableWrite) -> Result<Handling> {
    let ask = |select: &str| server.rows(&format!("{REACHED} {select}"), &[table]).map(|rows| rows.concat());
    let facts = ask("SELECT row_security_active($1)::text, \
                     (has_table_privilege($1, 'SELECT') AND bool_or(relhastriggers OR relhasrules OR relrowsecurity))::text \
                     FROM pg_class c JOIN reached ON c.oid = id")?;
    // COPY does not apply row policies, so it refuses a table that has them.
    let mut handling =
        Handling { refuses_loading: facts[0] == "true", may_keep_rows: facts[1] == "true", ..Handling::default() };
    if request.keeps_rows && !request.deletes_missing {
        return Ok(handling);
    }
    let heirs = ask("SELECT c.oid::regclass::text FROM reached JOIN pg_inherits ON inhparent = id \
                     JOIN pg_class c ON c.oid = inhrelid WHERE NOT relispartition ORDER BY 1")?;
    if !heirs.is_empty() {
        let message = format!(
            "Deleting rows of {} would delete those of the tables that inherit from it too: {}.",
            quoted(&request.name),
            quoted_list(heirs)
        );
        return Err(Notice::error("output.foreign_key", message)
            .setting("mode")
            .hint(phrase!("Use [mode=upsert] or [mode=append], which delete nothing.")));
    }
    handling.cascades_to =
        ask("SELECT DISTINCT conrelid::regclass::text FROM pg_constraint JOIN reached ON confrelid = id \
                                WHERE conrelid NOT IN (TABLE reached) AND confdeltype IN ('c', 'n', 'd') ORDER BY 1")?;
    if !request.keeps_rows {
        request.refuse_cascade(&quoted_list(&handling.cascades_to))?;
        handling.emptying = Some(format!("DELETE FROM {table}"));
    }
    Ok(handling)
}

/// A sequence knows nothing of values that were given, and would hand them out again. It is never moved back.
pub fn advance_sequences(server: &Postgres, table: &str, columns: &[TargetColumn]) -> Result<Vec<Notice>> {
    let sql = "
        SELECT attname::text, seqrelid::regclass::text, seqincrement::text, seqmin::text, seqmax::text,
            (has_sequence_privilege(seqrelid, 'UPDATE') AND has_sequence_privilege(seqrelid, 'SELECT')
                AND has_column_privilege(attrelid, attnum, 'SELECT'))::text
        FROM pg_attribute LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
        JOIN pg_sequence ON seqrelid = CASE
            WHEN attidentity <> '' THEN pg_get_serial_sequence($1, attname)::regclass::oid
            ELSE (SELECT refobjid FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid
                AND refclassid = 'pg_class'::regclass
                AND pg_get_expr(adbin, adrelid) = format('nextval(%L::regclass)', refobjid::regclass) LIMIT 1) END
        WHERE attrelid = $1::regclass AND NOT attisdropped ORDER BY attnum";
    let mut notices = Vec::new();
    for row in server.rows(sql, &[table])? {
        let [name, sequence, step, least, most, may_move] = &row[..] else { continue };
        if !columns.iter().any(|column| column.name == *name && matches!(column.holds, Holds::Exact { .. })) {
            continue;
        } else if may_move != "true" {
            let message = format!(
                "This user may not move the sequence {}, so it may hand out values that {} now holds.",
                quoted(sequence),
                quoted(name)
            );
            let hint =
                "Grant SELECT and UPDATE on the sequence, or drop the column so that the table numbers the rows.";
            notices.push(*Notice::warning("output.sequence", message).column(name).hint(hint));
            continue;
        }
        let (furthest, past) = if step.starts_with('-') { ("min", "<") } else { ("max", ">") };
        server.sequence_moves.lock().push(format!(
            "SELECT setval(s.tableoid, held) FROM {sequence} s, \
             (SELECT {furthest}({column})::bigint AS held FROM {table} WHERE {column} BETWEEN {least} AND {most}) AS t \
             WHERE held {past} last_value OR held = last_value AND NOT is_called",
            column = FLAVOUR.name(name)
        ));
    }
    Ok(notices)
}
