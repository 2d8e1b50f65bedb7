// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised in both directions
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active cell
import "./grid.css";
import { Copy, Route } from "lucide-react";
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { useProfiles } from "../explore/useProfiles";
import { messageOf } from "../notices/messageOf";
import { TYPES } from "../overrides/types";
import { formatCount } from "../ui/format";
import { Menu } from "../ui/Menu";
import { CellText } from "./CellText";
import { ColumnHeader } from "./ColumnHeader";
import { gutterWidth } from "./columnWidths";
import { copyRange } from "./copyRange";
import { type Cursor, clampCursor, cursorAfter, HEADER_ROW, rangeBetween } from "./cursor";
import { useLook } from "./look";
import { HEADER_HEIGHT, ROW_HEIGHT } from "./rowWindow";
import { type PlacedColumn, useColumnLayout } from "./useColumnLayout";
import { type Table, usePages } from "./usePages";
import { useRowScroll } from "./useRowScroll";

/** Longer values may be cut short by their column, so they get a tooltip. */
const TOOLTIP_FROM = 12;
const RESIZE_STEP = 24;

export function Grid({ table, label, stale }: { table: Table; label: string; stale: boolean }) {
  const { first, target } = table;
  const total = first.total_rows ?? first.rows.length;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [look, changeLook] = useLook(target.node, target.port);

  const scroll = useRowScroll(scroller, total);
  const { rowAt, outdated, failed } = usePages(table, scroll.start, scroll.end, total);
  const gutter = gutterWidth(formatCount(total));
  const layout = useColumnLayout(scroller, first, look, gutter);
  const profiles = useProfiles(
    table,
    [...layout.pinned, ...layout.scrolling],
    !stale && first.total_rows !== null,
  );
  const shownRows = Array.from({ length: scroll.end - scroll.start }, (_, index) => scroll.start + index);

  const [wanted, setWanted] = useState<{ cursor: Cursor; anchor?: Cursor }>({
    cursor: { row: 0, column: 0 },
  });
  const [menuAt, setMenuAt] = useState<{ left: number; top: number }>();
  const extent = { rows: total, columns: layout.ordered.length, rowsPerScreen: scroll.rowsPerScreen };
  const cursor = clampCursor(wanted.cursor, extent);
  const anchor = clampCursor(wanted.anchor ?? cursor, extent);
  const range = rangeBetween(anchor, cursor);
  const current = layout.ordered[cursor.column];
  const resize = (name: string, width: number) =>
    changeLook({ widths: new Map(look.widths).set(name, Math.max(64, width)) });

  // Under another sort or search, the old place holds other rows.
  const backToTop = useEffectEvent(() => {
    scroll.showRow(0);
    setWanted({ cursor: { ...cursor, row: Math.min(cursor.row, 0) } });
  });
  const viewKey = JSON.stringify(target.view);
  useLayoutEffect(() => backToTop(), [viewKey]);

  function moveTo(next: Cursor, extend: boolean) {
    setWanted({ cursor: next, anchor: extend ? anchor : undefined });
    if (look.profiled !== undefined) changeLook({ profiled: layout.ordered[next.column]?.name });
  }

  const cellId = (row: number, column: number) => `${id}-${row}-${column}`;
  const cellProps = (row: number, { place: column, type, left, width }: PlacedColumn) => ({
    id: cellId(row, column),
    style: { left, width },
    "aria-colindex": column + 1,
    "aria-selected":
      wanted.anchor &&
      row >= range.top &&
      row <= range.bottom &&
      column >= range.left &&
      column <= range.right,
    "data-numeric": TYPES[type].numeric,
    "data-active": (cursor.row === row && cursor.column === column) || undefined,
    onPointerDown: (event: PointerEvent) =>
      // A right click inside the selected range keeps it.
      (event.button === 0 || event.currentTarget.ariaSelected !== "true") &&
      moveTo({ row, column }, event.shiftKey),
    onPointerEnter: (event: PointerEvent) =>
      event.buttons === 1 &&
      row !== HEADER_ROW &&
      document.activeElement === scroller.current &&
      moveTo({ row, column }, true),
  });

  const copy = () => void copyRange(table, range, layout.ordered.slice(range.left, range.right + 1));
  const trace = () => changeLook({ traced: cursor.row + 1, profiled: undefined });
  const rowActions = [
    { label: "Where did this come from?", icon: Route, run: trace },
    { label: "Copy", icon: Copy, run: copy },
  ];

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== scroller.current) {
      if (event.key === "Escape") scroller.current?.focus();
      return;
    }
    const far = event.ctrlKey || event.metaKey;
    const next = cursorAfter(event.key, far, cursor, extent);
    const header = document.getElementById(cellId(HEADER_ROW, cursor.column));
    const step = new Map([
      ["ArrowLeft", -RESIZE_STEP],
      ["ArrowRight", RESIZE_STEP],
    ]).get(event.key);
    if (event.altKey && step && current) {
      resize(current.name, current.width + step);
    } else if (next) {
      moveTo(next, event.shiftKey);
      if (next.row !== HEADER_ROW) scroll.showRow(next.row);
      if (next.column !== cursor.column) layout.show(next.column);
    } else if (event.key === "Enter" && !far) {
      header?.querySelector("select")?.focus();
    } else if (event.key === "m" && !far) {
      header
        ?.querySelector("[aria-haspopup=menu]")
        ?.dispatchEvent(new window.KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    } else if (event.key === "a" && far) {
      setWanted({ cursor: { row: HEADER_ROW, column: 0 }, anchor: { row: total, column: extent.columns } });
    } else if (event.key === "c" && far) {
      copy();
    } else if (event.key === "t" && !far && cursor.row !== HEADER_ROW) {
      trace();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** The row number and the pinned columns stay put while the others scroll under them. */
  const across = (number: string | undefined, cell: (column: PlacedColumn) => ReactNode) => (
    <>
      <div
        role="presentation"
        className="grid-pinned"
        data-any={layout.pinned.length > 0}
        style={{ width: layout.pinnedWidth }}
      >
        <span className="grid-gutter" style={{ width: gutter }} data-number={number} aria-hidden />
        {layout.pinned.map(cell)}
      </div>
      {layout.scrolling.map(cell)}
    </>
  );

  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-readonly
        aria-multiselectable
        aria-busy={stale || outdated}
        aria-rowcount={first.total_rows == null ? -1 : total + 1}
        aria-colcount={extent.columns}
        aria-activedescendant={cellId(cursor.row, cursor.column)}
        onScroll={scroll.onScroll}
        onKeyDown={onKeyDown}
        onContextMenu={(event) => {
          if (cursor.row === HEADER_ROW || total === 0) return;
          event.preventDefault();
          setMenuAt({ left: event.clientX, top: event.clientY });
        }}
      >
        <div className="grid-content" style={{ width: layout.width, height: scroll.contentHeight }}>
          <div className="grid-window" style={{ height: Math.min(scroll.height, scroll.contentHeight) }}>
            <div role="row" aria-rowindex={1} className="grid-header" style={{ height: HEADER_HEIGHT }}>
              {across(undefined, (column) => (
                <ColumnHeader
                  key={column.name}
                  table={table}
                  column={column}
                  profile={profiles.get(column.name)}
                  isCurrent={column.place === cursor.column}
                  onResize={(width) => resize(column.name, width)}
                  focusGrid={() => scroller.current?.focus()}
                  {...cellProps(HEADER_ROW, column)}
                />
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
                  {across(formatCount(row + 1), (column) => {
                    const value = values?.[column.index];
                    return (
                      <div
                        key={column.name}
                        role="gridcell"
                        title={value && value.length > TOOLTIP_FROM ? value : undefined}
                        {...cellProps(row, column)}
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
      {menuAt && (
        <Menu
          sections={[rowActions]}
          onClose={() => setMenuAt(undefined)}
          focusAfter={() => scroller.current?.focus()}
        >
          <span style={{ position: "fixed", ...menuAt }} />
        </Menu>
      )}
      {total === 0 && (
        <p className="grid-note">
          {target.view?.search || target.view?.filter ? "No rows match" : "No rows"}
        </p>
      )}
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
