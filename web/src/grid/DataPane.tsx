import "./data-pane.css";
import * as Tabs from "@radix-ui/react-tabs";
import { useQuery } from "@tanstack/react-query";
import { LoaderCircle, Table2 } from "lucide-react";
import { noticesOf } from "../api/client";
import { previewQuery } from "../api/queries";
import type { WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useRecipe } from "../editor/recipe";
import { useSelectedNodes, useSelection, viewedPort, viewPort } from "../editor/selection";
import { NoticeList } from "../notices/NoticeList";
import { noticeKey } from "../notices/severity";
import { EmptyState } from "../ui/EmptyState";
import { formatCount, plural, portTitle } from "../ui/format";
import { useHeld } from "../ui/useHeld";
import { Grid } from "./Grid";
import { PreviewFailure } from "./PreviewFailure";

export function DataPane() {
  const node = useSelectedNodes().at(-1);
  return (
    // React Flow ignores Delete and Backspace inside `nokey`.
    <section className="data-pane nokey" aria-label="Rows">
      {node ? (
        <NodeRows node={node} />
      ) : (
        <EmptyState icon={Table2} title="Click a node to see its rows">
          <p>Previews use all of your data, and never write a file.</p>
        </EmptyState>
      )}
    </section>
  );
}

function NodeRows({ node }: { node: WorkflowNode }) {
  const { portsOf, rowsAt, titleOf, counting, notices } = useAnalysis();
  const { outputs } = portsOf(node.id);
  const port = useSelection((selection) => viewedPort(selection, node.id, outputs));
  const { latest, settled } = useRecipe();
  const target = { node: node.id, port };
  const { data, error, isFetching } = useQuery(previewQuery(settled, target, 0));

  const table = data && { recipe: settled, target, first: data };
  const answer = error ? { error, node, port } : table && { table, node, port };
  const shown = useHeld(answer);
  // Asking again only for the total does not put the rows in doubt.
  const stale = !answer || latest !== settled || (isFetching && data?.total_rows !== null);
  const elsewhere = shown?.node.id !== node.id || shown.port !== port;
  const known = new Set(notices.map(noticeKey));
  // The rest are in the settings panel already.
  const previewOnly = data?.notices.filter(
    (notice) => notice.node === node.id && !known.has(noticeKey(notice)),
  );

  return (
    <Tabs.Root
      className="data-tabs"
      value={port ?? "written"}
      onValueChange={(next) => viewPort(node.id, next)}
    >
      <header className="data-header">
        <h2 className="truncate">{titleOf(node)}</h2>
        <Tabs.List aria-label="Outputs" data-counting={counting}>
          {outputs.map((name) => {
            const rows = rowsAt(node.id, name);
            return (
              <Tabs.Trigger key={name} value={name}>
                {portTitle(name)} {rows !== undefined && <span className="count">{formatCount(rows)}</span>}
              </Tabs.Trigger>
            );
          })}
          {port === undefined && <Tabs.Trigger value="written">To be written</Tabs.Trigger>}
        </Tabs.List>
        <p className="data-size" role="status">
          {stale && <LoaderCircle size={14} className="spin late" role="img" aria-label="Loading" />}
          {!stale && data && !error && (
            <>
              {data.total_rows == null ? "Counting rows" : plural(data.total_rows, "row")} ·{" "}
              {plural(data.columns.length, "column")}
            </>
          )}
        </p>
      </header>
      <Tabs.Content
        className="data-body"
        value={port ?? "written"}
        tabIndex={-1}
        data-stale={stale}
        inert={elsewhere}
      >
        {shown?.error && <PreviewFailure node={shown.node} notices={noticesOf(shown.error)} />}
        {shown?.table && (
          <Grid
            key={`${shown.node.id}.${shown.port}`}
            table={shown.table}
            label={`Rows of ${titleOf(shown.node)}`}
            stale={stale}
          />
        )}
        {elsewhere && <p className="grid-note late">Reading the rows…</p>}
      </Tabs.Content>
      {!counting && <NoticeList notices={previewOnly ?? []} />}
    </Tabs.Root>
  );
}
