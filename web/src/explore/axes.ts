import type { ScaleOptions } from "@observablehq/plot";
import type { TypeName } from "../api/types";

// Four digits are not grouped, so that a year reads as one.
const plain = new Intl.NumberFormat("en", { useGrouping: "min2", maximumSignificantDigits: 15 });
const extreme = new Intl.NumberFormat("en", { notation: "scientific", maximumSignificantDigits: 15 });

const CHARACTER_WIDTH = 7;
const DAY_MS = 86_400_000;

function formatTick(value: number): string {
  const size = Math.abs(value);
  return (size >= 1e18 || (size > 0 && size < 1e-9) ? extreme : plain).format(value).replace("-", "−");
}

function endsOf(values: (number | undefined)[]): [least: number, greatest: number] {
  const finite = values.filter((value): value is number => Number.isFinite(value));
  return [Math.min(...finite), Math.max(...finite)];
}

/** Ticks with room for their labels. Whole numbers get none in between. */
export function numberTicks(
  values: (number | undefined)[],
  type: TypeName,
  room: { width: number } | { height: number },
): ScaleOptions {
  const [least, greatest] = endsOf(values);
  const longest = Math.max(...[least, greatest].map((end) => formatTick(Number(end.toPrecision(3))).length));
  const fitting =
    "width" in room ? room.width / Math.max(80, 1.6 * CHARACTER_WIDTH * longest) : room.height / 30;
  const most = type === "integer" ? Math.min(fitting, greatest - least) : fitting;
  return { ticks: Math.max(1, Math.floor(most)), tickFormat: formatTick };
}

/** A few days would otherwise be marked off in hours, which dates do not have. */
export function dateTicks(times: number[], type: TypeName, width: number): ScaleOptions {
  const [first, last] = endsOf(times);
  return type === "date" && (last - first) / DAY_MS < width / 80 ? { ticks: "day" } : {};
}

export interface Margins {
  marginLeft: number;
  marginRight: number;
  marginBottom: number;
}

/** The margins that a chart needs for its labels to be whole, if it was drawn with less. */
export function widerMargins(chart: Element, margins: Margins): Margins | undefined {
  const frame = chart.getBoundingClientRect();
  const labels = [...chart.querySelectorAll('[aria-label$="tick label"]')].map((axis) =>
    axis.getBoundingClientRect(),
  );
  const cut = (beyond: (label: DOMRect) => number) =>
    Math.max(0, ...labels.filter(({ width }) => width > 0).map((label) => Math.ceil(beyond(label)) + 2));
  const [left, right, bottom] = [
    cut((label) => frame.left - label.left),
    cut((label) => label.right - frame.right),
    cut((label) => label.bottom - frame.bottom),
  ];
  if (left + right + bottom === 0) return undefined;
  return {
    marginLeft: margins.marginLeft + left,
    marginRight: margins.marginRight + right,
    marginBottom: margins.marginBottom + bottom,
  };
}
