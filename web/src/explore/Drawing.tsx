import * as Plot from "@observablehq/plot";
import { useEffect, useRef } from "react";
import type { Chart, ChartSpec } from "../api/types";
import { TYPES } from "../overrides/types";
import { plural } from "../ui/format";
import { dateTicks, type Margins, numberTicks, widerMargins } from "./axes";

interface Props {
  chart: Chart;
  kind: ChartSpec["kind"];
  titles: [across: string, up: string];
}

const COLOUR = "var(--accent)";
const HOLLOW = { fill: "var(--surface)", stroke: COLOUR };

function pointsOf({ chart, kind, titles: [across, up] }: Props) {
  const isNumber = TYPES[chart.columns[0]?.type ?? "text"].numeric;
  // Every moment is drawn as if in UTC, so that none is moved by this computer's zone.
  const placeOf = (text: string) =>
    isNumber
      ? Number(text)
      : new Date(text.length > 10 ? `${text.replace(" ", "T").replace("Z", "")}Z` : text);
  // A scatter's point is one row's, and stands in for the others that it would cover.
  const behind = (rows: number) =>
    kind === "scatter" && rows > 1 ? `and ${plural(rows - 1, "more row")} nearby` : plural(rows, "row");
  return chart.points.map(([x, y, rows], index) => {
    const bucket = chart.buckets[index];
    const name = bucket?.name ?? x ?? "null";
    return {
      x: kind === "bar" ? index : placeOf(x ?? ""),
      y: y == null ? undefined : Number(y),
      rows: Number(rows),
      name,
      isPartial: bucket?.is_partial ?? false,
      // The exact values, which the numbers drawn may not hold.
      title: `${across}: ${name}\n${up}: ${y ?? "null"}\n${behind(Number(rows))}`,
    };
  });
}

type Point = ReturnType<typeof pointsOf>[number];

function marksOf(kind: Props["kind"], points: Point[]): Plot.Markish[] {
  const at = { x: "x", y: "y" };
  const [whole, partial] = [false, true].map((wanted) =>
    points.filter(({ isPartial }) => isPartial === wanted),
  );
  switch (kind) {
    case "bar": {
      const fill = ({ isPartial }: Point) => (isPartial ? HOLLOW.fill : COLOUR);
      return [
        Plot.barY(points, { ...at, title: "title", tip: true, fill, stroke: COLOUR, ry2: 3 }),
        Plot.ruleY([0], { strokeOpacity: 0.4 }),
      ];
    }
    case "line":
      // The line leaves out a part of a period, where it would seem to plunge.
      return [
        Plot.lineY(whole, { ...at, stroke: COLOUR, marker: points.length <= 60 }),
        Plot.dot(partial, { ...at, ...HOLLOW, r: 3 }),
        Plot.tip(points, Plot.pointerX({ ...at, title: "title" })),
      ];
    case "scatter":
      return [
        Plot.dot(points, { ...at, title: "title", tip: true, r: "rows", fill: COLOUR, fillOpacity: 0.55 }),
      ];
  }
}

function draw(props: Props, host: HTMLElement) {
  const [{ chart, kind, titles }, { clientWidth: width, clientHeight: height }] = [props, host];
  const [across, up] = titles;
  const [xType = "text", yType = "float"] = chart.columns.map(({ type }) => type);
  const points = pointsOf(props);
  const [xs, ys] = [points.map(({ x }) => Number(x)), points.map(({ y }) => y)];
  const room = width - 90;

  const names = points.map(({ name }) =>
    (chart.period ? name.replace(/^Week of | \(.*/g, "") : name).replace(/(?<=^.{19}).{2,}/su, "…"),
  );
  const isCrowded =
    kind === "bar" && names.length * 7 * Math.max(...names.map(({ length }) => length)) > room;
  // Ranges follow one another, so some can go unnamed.
  const every = chart.buckets.length > 0 ? Math.ceil((names.length * 22) / room) : 1;
  const bands: Plot.ScaleOptions = {
    type: "band",
    label: isCrowded ? null : across,
    ticks: xs.filter((index) => index % every === 0),
    tickFormat: (index: number) => names[index],
    tickRotate: isCrowded ? -35 : 0,
    tickSize: 0,
    padding: 0.25,
  };
  const ticks = TYPES[xType].numeric ? numberTicks(xs, xType, { width: room }) : dateTicks(xs, xType, room);
  const upward = numberTicks(kind === "bar" ? [0, ...ys] : ys, yType, {
    height: height - (isCrowded ? 90 : 60),
  });

  function plot(margins: Margins) {
    const drawn = Plot.plot({
      width,
      height,
      marks: marksOf(kind, points),
      ariaLabel: `${up} by ${across}`,
      marginTop: 28,
      ...margins,
      x: kind === "bar" ? bands : { label: across, inset: 8, ...ticks },
      y: { label: up, grid: true, nice: true, tickSize: 0, ...upward },
      r: { range: [2, 7] },
    });
    host.replaceChildren(drawn);
    return drawn;
  }

  // Only once it is drawn is it known how much room the labels take.
  const usual = { marginLeft: 48, marginRight: 20, marginBottom: 38 };
  const wider = widerMargins(plot(usual), usual);
  if (wider) plot(wider);
}

export default function Drawing({ chart, kind, titles: [across, up] }: Props) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const observer = new ResizeObserver(() => draw({ chart, kind, titles: [across, up] }, element));
    observer.observe(element);
    return () => observer.disconnect();
  }, [chart, kind, across, up]);
  return (
    <div
      ref={host}
      className="drawing"
      role="img"
      aria-label={`Chart of ${up} by ${across}, with ${plural(chart.points.length, "point")}`}
    />
  );
}
