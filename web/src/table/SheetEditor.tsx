import "./table.css";
import { Maximize2, Minus, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { type CellsHandle, SheetCells } from "./SheetCells";
import { type Cell, HEADER, insertColumn, insertRow, removeColumn, removeRow, type Sheet } from "./sheet";

interface Props {
  sheet: Sheet;
  onChange: (sheet: Sheet, typedIn?: Cell) => void;
  onExpand?: () => void;
}

const STARTING_COLUMNS = 2;

export default function SheetEditor({ sheet, onChange, onExpand }: Props) {
  const { columns, rows } = sheet;
  const cells = useRef<CellsHandle>(null);
  const clearButton = useRef<HTMLButtonElement>(null);
  const [wanted, setCursor] = useState<Cell>();
  const width = rows.length === 0 ? Math.max(columns.length, STARTING_COLUMNS) : Math.max(columns.length, 1);
  const last = { row: rows.length, column: width - 1 };
  const cursor = {
    row: Math.min(wanted?.row ?? HEADER, last.row),
    column: Math.min(wanted?.column ?? 0, last.column),
  };
  // Until a cell has been chosen, new rows and columns go at the end.
  const newRow = wanted ? Math.min(cursor.row + 1, rows.length) : rows.length;
  const newColumn = wanted ? cursor.column + 1 : width;

  function add(next: Sheet, cell: Cell) {
    flushSync(() => onChange(next));
    cells.current?.goTo(cell);
  }

  return (
    <div className="sheet">
      <div className="sheet-tools">
        <span>Row</span>
        <IconButton
          icon={Plus}
          label="Add a row"
          onClick={() => add(insertRow(sheet, newRow), { ...cursor, row: newRow })}
        />
        <IconButton
          icon={Minus}
          label="Remove this row"
          disabled={!rows[cursor.row]}
          onClick={() => onChange(removeRow(sheet, cursor.row))}
        />
        <span>Column</span>
        <IconButton
          icon={Plus}
          label="Add a column"
          onClick={() => add(insertColumn(sheet, newColumn), { row: HEADER, column: newColumn })}
        />
        <IconButton
          icon={Minus}
          label="Remove this column"
          disabled={!wanted || cursor.column >= columns.length}
          onClick={() => onChange(removeColumn(sheet, cursor.column))}
        />
        {onExpand && (
          <IconButton icon={Maximize2} label="Expand the table" className="sheet-expand" onClick={onExpand} />
        )}
      </div>
      <SheetCells
        ref={cells}
        sheet={sheet}
        cursor={cursor}
        last={last}
        onCursor={setCursor}
        onChange={onChange}
        onLeave={() => clearButton.current?.focus()}
      />
      <footer>
        {plural(rows.length, "row")} · {plural(columns.length, "column")}
        <button
          ref={clearButton}
          type="button"
          className="quiet-button"
          onClick={() => onChange({ columns: [], rows: [] })}
        >
          Clear the table
        </button>
      </footer>
    </div>
  );
}
