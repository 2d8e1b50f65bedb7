import { useQuery } from "@tanstack/react-query";
import { History as HistoryIcon } from "lucide-react";
import { useState } from "react";
import { api, bodyOf } from "../api/client";
import type { PastRun } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { own } from "../graph/records";
import { useWorkflow } from "../graph/store";
import { formatTotal } from "../ledger/totals";
import { EmptyState } from "../ui/EmptyState";
import { formatAge, formatCount, formatDuration, plural, portTitle } from "../ui/format";
import { WorkDialog } from "../ui/WorkDialog";
import { RunResult } from "./RunResult";
import { useRunName } from "./runName";
import { ENDINGS, TRIGGERS } from "./words";

export function HistoryButton() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="quiet-button" onClick={() => setOpen(true)}>
        <HistoryIcon size={14} /> History
      </button>
      {open && <HistoryDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function HistoryDialog({ onClose }: { onClose: () => void }) {
  const name = useRunName();
  const { data: runs } = useQuery({
    queryKey: ["data", "history", name],
    queryFn: async () =>
      name ? bodyOf(await api.GET("/api/workflows/{name}/runs", { params: { path: { name } } })) : [],
    staleTime: 0,
    // An earlier list may link to files that have been replaced since.
    gcTime: 0,
  });
  const [id, choose] = useState<string>();
  const chosen = runs?.find((run) => run.id === id) ?? runs?.[0];

  return (
    <WorkDialog title="History" className="listing history" onClose={onClose}>
      {runs?.length === 0 && (
        <EmptyState icon={HistoryIcon} title="No runs yet">
          <p>Each run is listed here, whether it was started in the canvas or from the command line.</p>
        </EmptyState>
      )}
      {name && chosen && (
        <>
          <nav aria-label="Runs">
            {runs?.map((run) => {
              const { icon: Icon, title } = ENDINGS[run.ending];
              const warnings = run.report.notices.filter(({ level }) => level === "warning").length;
              return (
                <button
                  key={run.id}
                  type="button"
                  aria-current={run === chosen}
                  onClick={() => choose(run.id)}
                >
                  <strong data-ending={run.ending}>
                    <Icon size={14} /> {title}
                  </strong>
                  <span>
                    {formatAge(run.started) + (warnings > 0 ? ` · ${plural(warnings, "warning")}` : "")}
                  </span>
                </button>
              );
            })}
          </nav>
          <Details name={name} run={chosen} />
        </>
      )}
    </WorkDialog>
  );
}

function detailOf({ started, trigger, seconds, ending }: PastRun): string {
  const when = new Date(started).toLocaleString();
  if (ending === "missed") return `noticed ${when}`;
  return `${when}, ${TRIGGERS[trigger]}${ending === "interrupted" ? "" : `, in ${formatDuration(seconds * 1000)}`}`;
}

function Details({ name, run }: { name: string; run: PastRun }) {
  const { parameters, report, changes } = run;
  const { titleOf } = useAnalysis();
  const present = useWorkflow(({ workflow }) => workflow.nodes);
  // Early records did not keep the nodes' names.
  const titles = new Map((run.names ?? present).map((node) => [node.id, titleOf(node)]));
  const counts = Object.entries(report.nodes).flatMap(([node, { ports }]) =>
    Object.entries(ports).map(([port, { rows, totals }]) => ({ node, port, rows, totals })),
  );
  const names = [...new Set(counts.flatMap(({ totals }) => Object.keys(totals ?? {})))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <section className="run-card" aria-label="This run" tabIndex={0}>
      <RunResult name={name} run={run} detail={detailOf(run)} />
      {Object.entries(parameters).map(([name, value]) => (
        <p key={name}>
          <code>{name}</code> was <code>{value}</code>
        </p>
      ))}
      {changes && (
        <>
          <h3 className="section-title">Since the run before</h3>
          <ul aria-label="Changes">
            {changes.map(({ node, what }) => (
              <li key={node + what}>
                <strong>{titles.get(node) ?? node}</strong> {what}
              </li>
            ))}
          </ul>
        </>
      )}
      {counts.length > 0 && (
        <table className="facts">
          <thead>
            <tr>
              <th>Node</th>
              <th>Output</th>
              <th className="count">Rows</th>
              {names.map((name) => (
                <th key={name} className="count">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {counts.map(({ node, port, rows, totals }) => (
              <tr key={`${node}.${port}`}>
                <th scope="row">{titles.get(node) ?? node}</th>
                <td>{portTitle(port)}</td>
                <td className="count">{formatCount(rows)}</td>
                {names.map((name) => (
                  <td key={name} className="count">
                    {formatTotal(own(totals, name) ?? "")}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
