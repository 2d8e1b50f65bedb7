import Papa from "papaparse";
import { toast } from "sonner";
import { api, bodyOf } from "../api/client";
import type { Column } from "../api/types";
import { messageOf } from "../notices/messageOf";
import { formatCount, plural } from "../ui/format";
import { HEADER_ROW, type Range } from "./cursor";
import type { Table } from "./usePages";

const MOST_ROWS = 100_000;
const MOST_CELLS = 2_000_000;
/** Spreadsheets keep 15 digits of a number. */
const LONG_NUMBER = /^-?(\d\.?){16}/;
const FORMULA = /^\s*(=.|[-+@].*([A-Za-z]\(|[|!=])|[-+]\$?[A-Za-z]{1,3}\$?\d)/s;

type Cell = { text: string; isText: boolean };

/** Spreadsheets prefer the HTML, where a cell can be marked as text and so keep its zeros. */
function asHtml(rows: Cell[][]): string {
  const table = document.createElement("table");
  for (const cells of rows) {
    const row = table.appendChild(document.createElement("tr"));
    for (const { text, isText } of cells) {
      const cell = row.appendChild(Object.assign(document.createElement("td"), { textContent: text }));
      if (isText) cell.dataset.sheetsValue = JSON.stringify({ 1: 2, 2: text });
    }
  }
  return table.outerHTML.replaceAll(
    "<td data-sheets-value=",
    `<td style="mso-number-format:'\\@';white-space:pre-wrap" sdnum="1033;0;@" data-sheets-value=`,
  );
}

function asTabbed(rows: Cell[][]): string {
  const guarded = rows.map((cells) =>
    cells.map(({ text, isText }) => (isText && FORMULA.test(text) ? `'${text}` : text)),
  );
  return guarded.flat().length === 1 ? `${guarded[0]?.[0]}` : Papa.unparse(guarded, { delimiter: "\t" });
}

/** Copies cells, fetching those that are not on screen. `columns` are in the order shown, each with its place in a row. */
export async function copyRange(
  { recipe, target }: Table,
  { top, bottom }: Range,
  columns: (Column & { index: number })[],
) {
  const offset = Math.max(top, 0);
  const limit = bottom + 1 - offset;
  if (limit > MOST_ROWS || limit * columns.length > MOST_CELLS) {
    return void toast.info(`${plural(limit, "row")} are too many to copy.`, {
      description: "Download them instead.",
    });
  }
  const load = async () => {
    const body = { workflow: recipe.workflow, ...target, offset, limit, fetch: "never" } as const;
    const { rows } = bodyOf(await api.POST("/api/preview", { body }));
    const cells = rows.map((row) =>
      columns.map(({ index, type }) => ({
        text: row[index] ?? "",
        isText: type === "text" || (type !== "float" && LONG_NUMBER.test(row[index] ?? "")),
      })),
    );
    return top === HEADER_ROW ? [columns.map(({ name }) => ({ text: name, isText: true })), ...cells] : cells;
  };
  // The clipboard is claimed at once, while the key press still counts, and filled when the rows arrive.
  const cells = load();
  const blob = async (type: string, write: (rows: Cell[][]) => string) =>
    new Blob([write(await cells)], { type });
  try {
    await navigator.clipboard.write([
      new ClipboardItem({
        "text/plain": blob("text/plain", asTabbed),
        "text/html": blob("text/html", asHtml),
      }),
    ]);
    if (limit * columns.length > 1)
      toast.success(`Copied ${formatCount(limit)} × ${formatCount(columns.length)} cells.`, { id: "copied" });
  } catch {
    const description = await cells.then(
      () => "The browser did not allow it. It does only on localhost or over HTTPS.",
      messageOf,
    );
    toast.error("Nothing was copied", { description });
  }
}
