import "./runs.css";
import { LoaderCircle, Square } from "lucide-react";
import type { LiveRun, WorkflowEntry } from "../api/types";
import { stopRun, useLiveRuns } from "../run/activity";
import { doing, howAndHowLong } from "../run/words";

export function RunUnderWay({ run, title }: { run: LiveRun; title: string }) {
  return (
    <span className="home-run" title={run.progress?.message}>
      <LoaderCircle size={14} className="spin" />
      {doing(run)} {howAndHowLong(run)}
      <button type="button" className="button" aria-label={`Stop ${title}`} onClick={() => stopRun(run.id)}>
        <Square size={11} fill="currentColor" /> Stop
      </button>
    </span>
  );
}

/** The runs that no listed workflow accounts for, such as those of one that has never been saved. */
export function OtherRuns({ workflows }: { workflows: WorkflowEntry[] }) {
  const runs = useLiveRuns().filter((run) => workflows.every(({ name }) => name !== run.name));
  if (runs.length === 0) return null;
  return (
    <section aria-label="Running unsaved">
      <h2 className="section-title">Running unsaved</h2>
      <ul className="home-list">
        {runs.map((run) => {
          const title = run.title || run.name || "A workflow with no name";
          return (
            <li key={run.id} className="home-other-run">
              <span className="home-name">
                <strong className="truncate">{title}</strong>
              </span>
              <RunUnderWay run={run} title={title} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
