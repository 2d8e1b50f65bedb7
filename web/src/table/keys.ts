import { type Cell, HEADER } from "./sheet";

export interface Press {
  key: string;
  shiftKey: boolean;
  /** Whether the caret, or a selection, touches each end of the cell's text. */
  atStart: boolean;
  atEnd: boolean;
}

/** The cell that a key moves to, given the last cell. Undefined leaves the key to the browser. */
export function cellAfter(
  { key, shiftKey, atStart, atEnd }: Press,
  { row, column }: Cell,
  last: Cell,
): Cell | undefined {
  const within = (cell: Cell) =>
    cell.row >= HEADER && cell.row <= last.row && cell.column >= 0 && cell.column <= last.column
      ? cell
      : undefined;
  if (key === "Tab" && shiftKey)
    return within({ row, column: column - 1 }) ?? within({ row: row - 1, column: last.column });
  if (key === "Tab") return within({ row, column: column + 1 }) ?? within({ row: row + 1, column: 0 });
  // Enter never puts a line break in a cell, even where there is nowhere to go.
  if (key === "Enter") return within({ row: row + (shiftKey ? -1 : 1), column }) ?? { row, column };
  if (shiftKey) return undefined;
  if (key === "ArrowUp") return within({ row: row - 1, column });
  if (key === "ArrowDown") return within({ row: row + 1, column });
  if (key === "ArrowLeft" && atStart) return within({ row, column: column - 1 });
  return key === "ArrowRight" && atEnd ? within({ row, column: column + 1 }) : undefined;
}
