import { freeName } from "../graph/names";

/** The Table node's contents. A row may be shorter than the header. */
export interface Sheet {
  columns: string[];
  rows: string[][];
}

export interface Cell {
  row: number;
  column: number;
}

export const HEADER = -1;

const madeUpName = (column: number) => `column_${column + 1}`;

/** Nothing has been typed, though rows and columns may have been added. */
export function isUntouched({ columns, rows }: Sheet): boolean {
  return (
    columns.every((name) => /^(column(_\d+)+)?$/.test(name)) &&
    rows.every((row) => row.every((text) => !text))
  );
}

function padded(row: string[], width: number): string[] {
  return row.length >= width ? row : [...row, ...Array<string>(width - row.length).fill("")];
}

function grown(sheet: Sheet, height: number, width: number): Sheet {
  const columns = [...sheet.columns];
  while (columns.length < width) columns.push(freeName(madeUpName(columns.length), columns));
  const length = Math.max(height, sheet.rows.length);
  return { columns, rows: Array.from({ length }, (_, row) => padded(sheet.rows[row] ?? [], columns.length)) };
}

/** Writes a block of cells with its corner at a cell, growing the table to hold it. */
export function withBlock(sheet: Sheet, at: Cell, block: string[][]): Sheet {
  const width = block.reduce((widest, line) => Math.max(widest, line.length), 0);
  const { columns, rows } = grown(sheet, at.row + block.length, at.column + width);
  const overlaid = (old: string[], row: number) => {
    const line = block[row - at.row];
    return line ? old.toSpliced(at.column, line.length, ...line) : old;
  };
  return { columns: overlaid(columns, HEADER), rows: rows.map(overlaid) };
}

/** Pasting into an untouched table replaces it, with the first row as the header. */
export function pasted(sheet: Sheet, at: Cell, block: string[][]): Sheet {
  const fresh = isUntouched(sheet) && block.flat().length > 1;
  const next = fresh
    ? withBlock({ columns: [], rows: [] }, { row: HEADER, column: 0 }, block)
    : withBlock(sheet, at, block);
  if (!fresh && at.row !== HEADER) return next;
  const columns: string[] = [];
  for (const name of next.columns) columns.push(freeName(name.trim() || madeUpName(columns.length), columns));
  return { ...next, columns };
}

export function insertRow(sheet: Sheet, row: number): Sheet {
  const { columns, rows } = grown(sheet, 0, 1);
  return { columns, rows: rows.toSpliced(row, 0, padded([], columns.length)) };
}

export function insertColumn(sheet: Sheet, column: number): Sheet {
  const { columns, rows } = grown(sheet, 0, column);
  return {
    columns: columns.toSpliced(column, 0, freeName(madeUpName(columns.length), columns)),
    rows: rows.map((row) => row.toSpliced(column, 0, "")),
  };
}

export function removeRow({ columns, rows }: Sheet, row: number): Sheet {
  return { columns, rows: rows.toSpliced(row, 1) };
}

export function removeColumn({ columns, rows }: Sheet, column: number): Sheet {
  const left = columns.toSpliced(column, 1);
  return { columns: left, rows: left.length === 0 ? [] : rows.map((row) => row.toSpliced(column, 1)) };
}
