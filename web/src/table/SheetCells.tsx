import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import {
  type ClipboardEvent,
  type ComponentProps,
  type KeyboardEvent,
  type Ref,
  useImperativeHandle,
  useRef,
} from "react";
import { flushSync } from "react-dom";
import { renaming } from "../rename/follow";
import { useNameDraft } from "../rename/useNameDraft";
import { parseRange } from "./clipboard";
import { cellAfter } from "./keys";
import { type Cell, HEADER, pasted, type Sheet, withBlock } from "./sheet";

const ROW_HEIGHT = 27;

export interface CellsHandle {
  goTo: (cell: Cell) => void;
}

interface Props {
  ref: Ref<CellsHandle>;
  sheet: Sheet;
  cursor: Cell;
  /** The last cell shown. Its row is a spare one, which joins the table when it is typed in. */
  last: Cell;
  onCursor: (cell: Cell) => void;
  onChange: (sheet: Sheet, typedIn?: Cell) => void;
  onLeave: () => void;
}

export function SheetCells({ ref, sheet, cursor, last, onCursor, onChange, onLeave }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const down = useVirtualizer({
    count: last.row + 1,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    overscan: 4,
    // The cursor's row stays, or scrolling away would take the focus with it.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), Math.max(cursor.row, 0)])].sort((a, b) => a - b),
  });

  function goTo(cell: Cell) {
    flushSync(() => onCursor(cell));
    const field = scroller.current?.querySelector<HTMLTextAreaElement>(
      `[data-cell="${cell.row} ${cell.column}"]`,
    );
    field?.focus({ preventScroll: true });
    field?.select();
    field?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  useImperativeHandle(ref, () => ({ goTo }));

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>, cell: Cell) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.nativeEvent.isComposing) return;
    const { key, shiftKey, currentTarget: field } = event;
    if (key === "Escape") return onLeave();
    const ends = { atStart: field.selectionStart === 0, atEnd: field.selectionEnd === field.value.length };
    const next = cellAfter({ key, shiftKey, ...ends }, cell, last);
    if (!next) return;
    event.preventDefault();
    goTo(next);
  }

  function onPaste(event: ClipboardEvent, cell: Cell) {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\r\n]/.test(text)) return;
    event.preventDefault();
    const paste = () => onChange(pasted(sheet, cell, parseRange(text)));
    if (cell.row === HEADER) renaming(paste, { asks: false });
    else paste();
  }

  const cells = (row: number) =>
    Array.from({ length: last.column + 1 }, (_, column) => {
      const cell = { row, column };
      const text = (row === HEADER ? sheet.columns[column] : sheet.rows[row]?.[column]) ?? "";
      const field = {
        rows: 1,
        wrap: "off",
        spellCheck: false,
        tabIndex: row === cursor.row && column === cursor.column ? 0 : -1,
        "data-cell": `${row} ${column}`,
        onFocus: () => onCursor(cell),
        onKeyDown: (event: KeyboardEvent<HTMLTextAreaElement>) => onKeyDown(event, cell),
        onPaste: (event: ClipboardEvent) => onPaste(event, cell),
      };
      return row === HEADER ? (
        <HeaderCell
          key={column}
          {...field}
          aria-label={`Name of column ${column + 1}`}
          name={text}
          onRename={(name) => onChange(withBlock(sheet, cell, [[name]]))}
        />
      ) : (
        <textarea
          key={column}
          {...field}
          aria-label={`Row ${row + 1}, column ${column + 1}`}
          value={text}
          onChange={({ target }) => onChange(withBlock(sheet, cell, [[target.value]]), cell)}
        />
      );
    });

  return (
    <div ref={scroller} className="sheet-cells">
      <div style={{ height: down.getTotalSize(), "--columns": last.column + 1 } as React.CSSProperties}>
        <div className="sheet-row sheet-header" style={{ height: ROW_HEIGHT }}>
          <span />
          {cells(HEADER)}
        </div>
        {down.getVirtualItems().map(({ index, start }) => (
          <div key={index} className="sheet-row" style={{ top: start, height: ROW_HEIGHT }}>
            <span>{index === last.row ? "+" : index + 1}</span>
            {cells(index)}
          </div>
        ))}
      </div>
    </div>
  );
}

interface HeaderProps extends ComponentProps<"textarea"> {
  name: string;
  onRename: (name: string) => void;
}

function HeaderCell({ name, onRename, onKeyDown, ...field }: HeaderProps) {
  const draft = useNameDraft(name, (next) => renaming(() => onRename(next)));
  return (
    <textarea
      {...field}
      {...draft}
      placeholder="Name"
      onKeyDown={(event) => {
        draft.onKeyDown(event);
        onKeyDown?.(event);
      }}
    />
  );
}
