import Papa from "papaparse";

/** The cells of a range copied from a spreadsheet. */
export function parseRange(copied: string): string[][] {
  const text = copied.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: "\t", newline: "\n" });
  // Some spreadsheets leave a cell that merely starts with a quote as it is.
  return errors.length > 0 || data.length === 0 ? text.split("\n").map((line) => line.split("\t")) : data;
}
