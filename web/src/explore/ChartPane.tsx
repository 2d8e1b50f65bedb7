import "./explore.css";
import { useQuery } from "@tanstack/react-query";
import { lazy, Suspense } from "react";
import { api, bodyOf, noticesOf } from "../api/client";
import type { ChartSpec, Column } from "../api/types";
import { useLook } from "../grid/look";
import type { Table } from "../grid/usePages";
import { NoticeList } from "../notices/NoticeList";
import { TYPES } from "../overrides/types";
import { Segments } from "../ui/Segments";

const Drawing = lazy(() => import("./Drawing"));

const FUNCTIONS = { sum: "Sum", avg: "Average", median: "Median", min: "Minimum", max: "Maximum" };
const KINDS = [
  { value: "bar", label: "Bars" },
  { value: "line", label: "Line" },
  { value: "scatter", label: "Scatter" },
] as const;

const isNumber = ({ type }: Column) => TYPES[type].numeric === true;
const isMoment = ({ type }: Column) => TYPES[type].hasDate === true;

/** The columns that each axis can take, and the wanted chart as far as it suits them. */
function fitted(wanted: ChartSpec | undefined, columns: Column[]) {
  const kind = wanted?.kind ?? "bar";
  const numbers = columns.filter(isNumber);
  const across = kind === "bar" ? columns : columns.filter((column) => isNumber(column) || isMoment(column));
  const usual = {
    bar: columns.find(({ type }) => type === "text"),
    line: across.find(isMoment),
    scatter: numbers[0],
  }[kind];
  const x = across.find(({ name }) => name === wanted?.x) ?? usual ?? across[0];
  const y = (
    numbers.find(({ name }) => name === wanted?.y) ?? (kind === "scatter" ? numbers.at(-1) : undefined)
  )?.name;
  return {
    across,
    numbers,
    kind,
    spec: x && {
      kind,
      x: x.name,
      y,
      function: wanted?.function ?? "sum",
      in_order: wanted?.in_order ?? isMoment(x),
    },
  };
}

export function ChartPane({ table: { recipe, target, first } }: { table: Table }) {
  const [look, changeLook] = useLook(target.node, target.port);
  const { across, numbers, kind, spec } = fitted(look.chart, first.columns);
  const change = (part: Partial<ChartSpec>) =>
    changeLook({ chart: { kind, x: "", ...spec, in_order: look.chart?.in_order, ...part } });
  const { data, error } = useQuery({
    queryKey: ["data", "chart", recipe.key, target, spec],
    queryFn: async ({ signal }) =>
      spec &&
      bodyOf(
        await api.POST("/api/chart", { body: { workflow: recipe.workflow, ...target, chart: spec }, signal }),
      ),
    enabled: spec !== undefined,
  });
  const options = (columns: Column[]) =>
    columns.map(({ name }) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  const summed = spec?.y !== undefined && kind !== "scatter";
  const upward = summed
    ? `${FUNCTIONS[spec.function as keyof typeof FUNCTIONS]} of ${spec.y}`
    : (spec?.y ?? "Rows");

  return (
    <div className="chart">
      <div className="chart-settings">
        <Segments
          label="Kind of chart"
          options={[...KINDS]}
          value={kind}
          onChange={(next) => change({ kind: next })}
        />
        <label>
          Across
          <select
            className="input"
            value={spec?.x}
            onChange={({ target }) => change({ x: target.value, in_order: undefined })}
          >
            {options(across)}
          </select>
        </label>
        <label>
          Up
          <select
            className="input"
            value={spec?.y ?? ""}
            onChange={({ target }) => change({ y: target.value || undefined })}
          >
            {kind !== "scatter" && <option value="">Number of rows</option>}
            {options(numbers)}
          </select>
        </label>
        {summed && (
          <select
            className="input"
            aria-label="Summed up as"
            value={spec.function}
            onChange={({ target }) => change({ function: target.value })}
          >
            {Object.entries(FUNCTIONS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        )}
        {spec && kind === "bar" && (
          <select
            className="input"
            aria-label="Order of the bars"
            value={spec.in_order ? "in_order" : "largest"}
            onChange={({ target }) => change({ in_order: target.value === "in_order" })}
          >
            <option value="largest">Largest first</option>
            <option value="in_order">In order</option>
          </select>
        )}
        <p className="help">
          {spec ? data?.notes.join(" ") : "This chart needs a column of numbers or dates."}
        </p>
      </div>
      {error && <NoticeList notices={noticesOf(error)} />}
      <Suspense>
        {data && spec && (
          <Drawing
            chart={data}
            kind={kind}
            titles={[spec.x, data.period ? `${upward} per ${data.period}` : upward]}
          />
        )}
      </Suspense>
    </div>
  );
}
