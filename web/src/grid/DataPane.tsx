import "./data-pane.css";
import * as Tabs from "@radix-ui/react-tabs";
import { LoaderCircle, Maximize2, Minimize2, Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { noticesOf } from "../api/client";
import type { WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useSelectedNodes, useSelection, viewedPort, viewPort } from "../editor/selection";
import { ChartPane } from "../explore/ChartPane";
import { ProfilePanel } from "../explore/ProfilePanel";
import type { End } from "../graph/wires";
import { Fixes } from "../notices/Fixes";
import { NoticeList } from "../notices/NoticeList";
import { noticeKey } from "../notices/severity";
import { MissingPanel } from "../trace/MissingPanel";
import { OriginsPanel } from "../trace/OriginsPanel";
import { EmptyState } from "../ui/EmptyState";
import { formatCount, plural, portTitle } from "../ui/format";
import { Segments } from "../ui/Segments";
import { Grid } from "./Grid";
import { PreviewFailure } from "./PreviewFailure";
import { RowTools } from "./RowTools";
import { useRows } from "./useRows";
import { ViewBar } from "./ViewBar";

export function DataPane() {
  const node = useSelectedNodes().at(-1);
  const [isFull, setFull] = useState(false);
  const view = (
    <button
      type="button"
      className="quiet-button"
      title={isFull ? "Esc" : "Fill the window with these rows"}
      aria-pressed={isFull}
      onClick={() => setFull(!isFull)}
    >
      {isFull ? <Minimize2 size={13} /> : <Maximize2 size={13} />} View
    </button>
  );
  return (
    // The canvas's keys, such as Delete, do nothing inside `nokey`.
    <section
      className="data-pane nokey"
      aria-label="Rows"
      data-full={isFull && node !== undefined}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && setFull(false)}
    >
      {node ? (
        <NodeRows node={node} tools={view} />
      ) : (
        <EmptyState icon={Table2} title="Click a node to see its rows">
          <p>Previews use all of your data, and never write a file.</p>
        </EmptyState>
      )}
    </section>
  );
}

function NodeRows({ node, tools }: { node: WorkflowNode; tools: ReactNode }) {
  const { portsOf, rowsAt, titleOf, counting, notices } = useAnalysis();
  const { outputs } = portsOf(node.id);
  const port = useSelection((selection) => viewedPort(selection, node.id, outputs));
  const { data, shown, stale, elsewhere, faults, inputs, input, chooseInput, ...looking } = useRows(
    node,
    port,
  );
  const { target, look, changeLook, allRows } = looking;
  const isNarrowed = Boolean(target.view?.search || target.view?.filter);
  const profiled = shown?.table?.first.columns.find(({ name }) => name === look.profiled)?.name;
  const tab = input?.to.port ?? port ?? "written";
  const known = new Set(notices.map(noticeKey));
  // The rest are in the settings panel already.
  const previewOnly = data?.notices.filter(
    (notice) => notice.node === node.id && !known.has(noticeKey(notice)),
  );

  function trigger(value: string, title: string, counted: End) {
    const rows = rowsAt(counted.node, counted.port);
    return (
      <Tabs.Trigger key={value} value={value}>
        {title} {rows !== undefined && <span className="count">{formatCount(rows)}</span>}
      </Tabs.Trigger>
    );
  }

  return (
    <Tabs.Root
      className="data-tabs"
      value={tab}
      onValueChange={input ? chooseInput : (next) => viewPort(node.id, next)}
    >
      <header className="data-header" data-input={input !== undefined}>
        <h2 className="truncate">{titleOf(node)}</h2>
        <Tabs.List aria-label={input ? "Inputs" : "Outputs"} data-counting={counting}>
          {input
            ? inputs.map(({ from, to }) =>
                trigger(to.port, portsOf(node.id).inputs.length > 1 ? `Input: ${to.port}` : "Input", from),
              )
            : outputs.map((name) => trigger(name, portTitle(name), { node: node.id, port: name }))}
          {tab === "written" && !input && <Tabs.Trigger value="written">To be written</Tabs.Trigger>}
        </Tabs.List>
        {input && <p className="data-aside truncate">Shown until this node works</p>}
        <p className="data-size" role="status">
          {stale && <LoaderCircle size={14} className="spin late" role="img" aria-label="Loading" />}
          {!stale && data && (
            <>
              {isNarrowed && data.total_rows != null && `${formatCount(data.total_rows)} of `}
              {data.provisional && (
                <span className="badge" title="The types may change once the whole file has been read">
                  Provisional
                </span>
              )}
              {allRows == null ? "Counting rows" : plural(allRows, "row")}
              <span className="data-columns">&nbsp;· {plural(data.columns.length, "column")}</span>
            </>
          )}
        </p>
        <div className="data-tools">
          <RowTools
            key={`${target.node}.${target.port}`}
            target={target}
            exampleColumn={data?.columns[0]?.name}
          />
          <Segments
            label="Show as"
            options={[
              { value: "rows", label: "Rows" },
              { value: "chart", label: "Chart" },
            ]}
            value={look.isChart ? "chart" : "rows"}
            onChange={(shape) => changeLook({ isChart: shape === "chart" })}
          />
          {tools}
        </div>
      </header>
      <div className="data-split">
        <Tabs.Content className="data-body" value={tab} tabIndex={-1} data-stale={stale} inert={elsewhere}>
          {shown?.error && <PreviewFailure node={shown.node} notices={noticesOf(shown.error)} />}
          {shown?.table && look.isChart && <ChartPane table={shown.table} />}
          {shown?.table && !look.isChart && (
            <Grid
              key={`${shown.table.target.node}.${shown.table.target.port}`}
              table={shown.table}
              label={`Rows ${shown.table.target.node === shown.node.id ? "of" : "going into"} ${titleOf(shown.node)}`}
              stale={stale}
            />
          )}
          {elsewhere && <p className="grid-note late">Reading the rows…</p>}
        </Tabs.Content>
        {shown?.table && !elsewhere && look.traced === "missing" && <MissingPanel table={shown.table} />}
        {shown?.table && !elsewhere && typeof look.traced === "number" && (
          <OriginsPanel key={look.traced} table={shown.table} row={look.traced} />
        )}
        {shown?.table && profiled !== undefined && !look.isChart && (
          <ProfilePanel
            table={shown.table}
            name={profiled}
            onClose={() => changeLook({ profiled: undefined })}
          />
        )}
      </div>
      {target.view && <ViewBar target={target} />}
      {input && shown?.table && (
        <NoticeList notices={faults} actions={(notice) => <Fixes node={node} notice={notice} />} />
      )}
      {!counting && <NoticeList notices={previewOnly ?? []} />}
    </Tabs.Root>
  );
}
