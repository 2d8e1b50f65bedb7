import "./columns.css";
import {
  closestCenter,
  DndContext,
  type Modifier,
  PointerSensor,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { SortableContext, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { useId, useState } from "react";
import { useAnalysis } from "../editor/analysis";
import { NO_COLUMNS_YET } from "../forms/columnControls";
import type { FormProps } from "../forms/SchemaForm";
import { asObjects, asText } from "../forms/schema";
import { setSetting } from "../graph/edits";
import { unlessEmpty, withKey } from "../graph/records";
import { edit } from "../graph/store";
import { NoticeList } from "../notices/NoticeList";
import { BulkActions } from "./BulkActions";
import { ColumnLine } from "./ColumnLine";
import { type ColumnRow, type Entry, entriesFrom, moved, rowsFrom } from "./columnRows";

const VERTICAL_ONLY: Modifier[] = [({ transform }) => ({ ...transform, x: 0 })];
const MOST_LINES = 150;
const DRAG_START = { activationConstraint: { distance: 3 } };

export function ManageColumnsForm({ node, notices }: FormProps) {
  const othersId = useId();
  const sensors = useSensors(useSensor(PointerSensor, DRAG_START));
  const columns = useAnalysis().inputColumns(node.id, "in");
  const types = new Map(columns?.map(({ name, type }) => [name, type]));
  const input = [...types.keys()];
  const entries = asObjects(node.config?.columns).map(
    (entry): Entry => ({ ...entry, name: asText(entry.name) }),
  );
  const dropOthers = node.config?.others === "drop";
  const rows = rowsFrom(entries, input, dropOthers);
  const names = rows.map(({ entry }) => entry.name);
  const [search, setSearch] = useState("");
  const shown = rows.filter(({ entry }) =>
    `${entry.name}\n${entry.rename ?? ""}`.toLowerCase().includes(search.toLowerCase()),
  );
  const kept = rows.filter(({ entry }) => !entry.drop).length;

  function commit(
    next: ColumnRow[],
    { drop = dropOthers, burstKey }: { drop?: boolean; burstKey?: string } = {},
  ) {
    edit((workflow) => {
      const listed = setSetting(workflow, node.id, "columns", unlessEmpty(entriesFrom(next, input, drop)));
      return drop === dropOthers ? listed : setSetting(listed, node.id, "others", drop ? "drop" : undefined);
    }, burstKey);
  }

  function move(from: number, to: number) {
    if (to >= 0 && to < rows.length) commit(moved(rows, from, to));
  }

  const keepAll = (keep: boolean) =>
    commit(
      rows.map((row) =>
        shown.includes(row) ? { ...row, entry: withKey(row.entry, "drop", keep ? undefined : true) } : row,
      ),
    );

  return (
    <>
      <NoticeList notices={notices} />
      {rows.length === 0 ? (
        <p className="help">{NO_COLUMNS_YET}</p>
      ) : (
        <div className="column-table">
          <div className="column-table-tools">
            <input
              type="search"
              aria-label="Find columns"
              placeholder="Find columns"
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
            <BulkActions rows={rows} shown={shown} onChange={commit} />
          </div>
          <label className="column-table-heading">
            <input
              type="checkbox"
              aria-label="Keep every column"
              checked={kept === rows.length}
              ref={(box) => {
                if (box) box.indeterminate = kept > 0 && kept < rows.length;
              }}
              onChange={(event) => keepAll(event.target.checked)}
            />
            {kept} of {rows.length} kept
            <span>Click a name to rename it</span>
          </label>
          <DndContext
            sensors={sensors}
            modifiers={VERTICAL_ONLY}
            collisionDetection={closestCenter}
            onDragEnd={({ active, over }) =>
              over && move(names.indexOf(`${active.id}`), names.indexOf(`${over.id}`))
            }
          >
            <SortableContext items={names} strategy={verticalListSortingStrategy}>
              <ol aria-label="Columns, in output order">
                {shown
                  .slice(0, MOST_LINES)
                  .map((row) => [row, rows.indexOf(row)] as const)
                  .map(([row, index]) => (
                    <ColumnLine
                      key={row.entry.name}
                      entry={row.entry}
                      found={types.get(row.entry.name)}
                      missing={columns !== undefined && !types.has(row.entry.name)}
                      onMove={(step) => move(index, index + step)}
                      onRemove={() => commit(rows.toSpliced(index, 1))}
                      onChange={(entry, typing) =>
                        commit(rows.with(index, { ...row, entry }), {
                          burstKey: typing ? `${node.id}.columns.${entry.name}` : undefined,
                        })
                      }
                    />
                  ))}
              </ol>
            </SortableContext>
          </DndContext>
          {shown.length > MOST_LINES && (
            <p className="picker-more">Search to see the other {shown.length - MOST_LINES}.</p>
          )}
        </div>
      )}
      <div className="field">
        <label htmlFor={othersId}>Columns that turn up later</label>
        <select
          id={othersId}
          className="input"
          value={dropOthers ? "drop" : "keep"}
          onChange={(event) => commit(rows, { drop: event.target.value === "drop" })}
        >
          <option value="keep">Keep them</option>
          <option value="drop">Drop them</option>
        </select>
      </div>
    </>
  );
}
