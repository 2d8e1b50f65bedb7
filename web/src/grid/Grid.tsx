// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised in both directions
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active cell
import "./grid.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useCallback, useId, useMemo, useRef, useState } from "react";
import { messageOf } from "../api/client";
import { setOverride } from "../graph/edits";
import { own } from "../graph/records";
import { edit, useWorkflow } from "../graph/store";
import { TypeControl } from "../overrides/TypeControl";
import { TYPES } from "../overrides/types";
import { formatCount } from "../ui/format";
import { CellText } from "./CellText";
import { columnWidths, gutterWidth } from "./columnWidths";
import { type Cursor, clampCursor, cursorAfter, HEADER_ROW } from "./cursor";
import { HEADER_HEIGHT, ROW_HEIGHT } from "./rowWindow";
import { type Table, usePages } from "./usePages";
import { useRowScroll } from "./useRowScroll";

/** Longer values may be cut short by their column, so they get a tooltip. */
const TOOLTIP_FROM = 12;

export function Grid({ table, label, stale }: { table: Table; label: string; stale: boolean }) {
  const { first, target } = table;
  const { columns } = first;
  const total = first.total_rows ?? first.rows.length;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const overrides = useWorkflow(
    ({ workflow }) => workflow.nodes.find((node) => node.id === target.node)?.types,
  );

  const scroll = useRowScroll(scroller, total);
  const { rowAt, outdated, failed } = usePages(table, scroll.start, scroll.end, total);
  const gutter = gutterWidth(formatCount(total));
  const widths = useMemo(() => columnWidths(first), [first]);
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widths[index] ?? 0,
    // A new key function is how the virtualiser learns that the widths have changed.
    getItemKey: useCallback((index: number) => `${index} ${widths[index]}`, [widths]),
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 4,
  });
  const shownColumns = across.getVirtualItems().flatMap(({ index, start, size }) => {
    const column = columns[index];
    return column ? [{ ...column, index, style: { left: start, width: size } }] : [];
  });
  const shownRows = Array.from({ length: scroll.end - scroll.start }, (_, index) => scroll.start + index);

  const [wantedCursor, setCursor] = useState<Cursor>({ row: 0, column: 0 });
  const extent = { rows: total, columns: columns.length, rowsPerScreen: scroll.rowsPerScreen };
  const cursor = clampCursor(wantedCursor, extent);
  const cellId = (row: number, column: number) => `${id}-${row}-${column}`;
  const cellProps = (row: number, column: number) => ({
    id: cellId(row, column),
    "aria-colindex": column + 1,
    "data-active": (cursor.row === row && cursor.column === column) || undefined,
    onPointerDown: () => setCursor({ row, column }),
  });

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== scroller.current) {
      if (event.key === "Escape") scroller.current?.focus();
      return;
    }
    const far = event.ctrlKey || event.metaKey;
    const next = cursorAfter(event.key, far, cursor, extent);
    if (next) {
      event.preventDefault();
      setCursor(next);
      if (next.row !== HEADER_ROW) scroll.showRow(next.row);
      if (next.column !== cursor.column) across.scrollToIndex(next.column);
    } else if (event.key === "Enter" && !far) {
      event.preventDefault();
      document.getElementById(cellId(cursor.row, cursor.column))?.querySelector("select")?.focus();
    } else if (event.key === "c" && far) {
      const value =
        cursor.row === HEADER_ROW ? columns[cursor.column]?.name : rowAt(cursor.row)?.[cursor.column];
      void navigator.clipboard?.writeText(value ?? "");
    }
  }

  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-readonly
        aria-busy={stale || outdated}
        aria-rowcount={first.total_rows == null ? -1 : total + 1}
        aria-colcount={columns.length}
        aria-activedescendant={cellId(cursor.row, cursor.column)}
        onScroll={scroll.onScroll}
        onKeyDown={onKeyDown}
      >
        <div className="grid-content" style={{ width: across.getTotalSize(), height: scroll.contentHeight }}>
          <div className="grid-window" style={{ height: Math.min(scroll.height, scroll.contentHeight) }}>
            <div role="row" aria-rowindex={1} className="grid-header" style={{ height: HEADER_HEIGHT }}>
              <span className="grid-gutter" style={{ width: gutter }} aria-hidden />
              {shownColumns.map(({ name, type, index, style }) => (
                <div
                  key={name}
                  role="columnheader"
                  aria-label={name}
                  data-numeric={TYPES[type].numeric}
                  style={style}
                  {...cellProps(HEADER_ROW, index)}
                >
                  <strong className="truncate" title={name}>
                    {name}
                  </strong>
                  <TypeControl
                    aria-label={`Type of ${name}`}
                    tabIndex={index === cursor.column ? 0 : -1}
                    found={type}
                    override={own(overrides, name)}
                    onChange={(override) =>
                      edit((workflow) => setOverride(workflow, target.node, name, override))
                    }
                  />
                </div>
              ))}
            </div>
            {shownRows.map((row) => {
              const values = rowAt(row);
              const top = HEADER_HEIGHT + row * ROW_HEIGHT - Math.round(scroll.offset);
              return (
                <div
                  key={row}
                  role="row"
                  aria-rowindex={row + 2}
                  className="grid-row"
                  style={{ top, height: ROW_HEIGHT }}
                >
                  <span
                    className="grid-gutter"
                    style={{ width: gutter }}
                    data-number={formatCount(row + 1)}
                    aria-hidden
                  />
                  {shownColumns.map(({ name, type, index, style }) => {
                    const value = values?.[index];
                    return (
                      <div
                        key={name}
                        role="gridcell"
                        data-numeric={TYPES[type].numeric}
                        title={value && value.length > TOOLTIP_FROM ? value : undefined}
                        style={style}
                        {...cellProps(row, index)}
                      >
                        {value === undefined ? <span className="cell-loading" /> : <CellText value={value} />}
                      </div>
                    );
                  })}
                </div>
              );
            })}
          </div>
        </div>
      </div>
      {total === 0 && <p className="grid-note">No rows</p>}
      {failed && (
        <p className="grid-failure" role="alert">
          {messageOf(failed.error)}
          <button type="button" className="link" onClick={() => failed.refetch()}>
            Try again
          </button>
        </p>
      )}
    </>
  );
}
