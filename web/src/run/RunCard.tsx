import "./run.css";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, Square, X } from "lucide-react";
import { useEffect } from "react";
import { refreshData } from "../api/queries";
import type { LiveRun, PastRun } from "../api/types";
import { formatDuration } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { pastRunQuery, stopRun, useFollowedActivity, useIsConnected } from "./activity";
import { RunNotices, RunResult } from "./RunResult";
import { followFirstSave, useRunName } from "./runName";
import { dropRequest, markSeen, noteActivity, queueRun, type Request, stopSentRun, useRun } from "./runs";
import { doing, howAndHowLong, TRIGGERS } from "./words";

/** Shows this workflow's run, whoever started it, and then how it ended. */
export function RunCard() {
  const name = useRunName();
  const { data: activity, dataUpdatedAt } = useFollowedActivity(name);
  const { request, seen } = useRun();
  const latest = activity?.latest?.id;
  const news = seen === undefined || seen === latest ? undefined : latest;
  const { data: past } = useQuery(pastRunQuery(name, news));
  const [current, ...waiting] = activity?.runs ?? [];

  useEffect(followFirstSave, []);
  useEffect(() => void (activity && noteActivity(activity, dataUpdatedAt)), [activity, dataUpdatedAt]);
  useEffect(() => void (news && refreshData()), [news]);

  const isRunning = current !== undefined || request?.state === "sent";
  return (
    <div aria-live="polite">
      {(isRunning || request || past) && (
        <section className="run-card" aria-label="Latest run">
          {request && request.state !== "sent" && <NotStarted request={request} isRunning={isRunning} />}
          {isRunning ? (
            <Running run={current} waiting={waiting} />
          ) : (
            name &&
            past && (
              <RunResult name={name} run={past} detail={detailOf(past)} onDismiss={() => markSeen(past.id)} />
            )
          )}
        </section>
      )}
    </div>
  );
}

function detailOf({ trigger, started, seconds, ending }: PastRun): string {
  const moment = new Date(started);
  const isToday = moment.toDateString() === new Date().toDateString();
  const when = isToday ? moment.toLocaleTimeString() : moment.toLocaleDateString();
  if (trigger !== "canvas") return `${TRIGGERS[trigger]}, ${when}`;
  return ending === "interrupted" ? when : `${formatDuration(seconds * 1000)}, ${when}`;
}

function Running({ run, waiting }: { run: LiveRun | undefined; waiting: LiveRun[] }) {
  const isConnected = useIsConnected();
  const fraction = run?.progress?.total ? run.progress.done / run.progress.total : undefined;
  return (
    <>
      <header>
        <LoaderCircle size={16} className="spin" />
        <h2>{run ? doing(run) : "Running"}</h2>
        <span className="truncate" aria-live="off">
          {run && howAndHowLong(run)}
        </span>
        {fraction !== undefined && <span aria-hidden>{Math.floor(fraction * 100)}%</span>}
      </header>
      <progress aria-label="Progress" value={fraction} />
      {/* Stop is here and not in the toolbar, where a run that starts by itself would move Save under the pointer. */}
      <footer>
        {isConnected ? (
          <p className="truncate">{run?.progress?.message ?? "Starting"}</p>
        ) : (
          <p>Out of touch with the server. The run may well be going on.</p>
        )}
        <button type="button" className="button" onClick={() => (run ? stopRun(run.id) : stopSentRun())}>
          <Square size={11} fill="currentColor" /> Stop
        </button>
      </footer>
      {waiting.map(({ id, trigger }) => (
        <p key={id}>
          A run {TRIGGERS[trigger]} is waiting for this one.{" "}
          <button type="button" className="link" onClick={() => stopRun(id)}>
            Cancel it
          </button>
        </p>
      ))}
    </>
  );
}

function NotStarted({ request, isRunning }: { request: Request; isRunning: boolean }) {
  return (
    <>
      <header data-ending={request.state === "refused" ? "failed" : "missed"}>
        <CircleAlert size={16} />
        <h2>{request.state === "unanswered" ? "No answer" : "Not started"}</h2>
        <IconButton icon={X} label="Dismiss" onClick={dropRequest} />
      </header>
      {request.state === "refused" && <RunNotices notices={request.notices} />}
      {request.state === "unanswered" && (
        <p>The server did not answer. If the run started all the same, it will be shown here.</p>
      )}
      {request.state === "clashed" && (
        <>
          <p>
            Another run of this workflow {isRunning ? "is" : "was"} under way. Yours would write every output
            again.
          </p>
          <div className="button-row">
            <button type="button" className="button" onClick={queueRun}>
              {isRunning ? "Start mine after it" : "Start mine now"}
            </button>
          </div>
        </>
      )}
    </>
  );
}
