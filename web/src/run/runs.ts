import { create } from "zustand";
import { ApiError, api, bodyOf } from "../api/client";
import { queryClient } from "../api/queries";
import type { Activity, LiveRun, Notice } from "../api/types";
import { useDocument } from "../editor/document";
import { pendingEdits } from "../editor/pending";
import { currentWorkflow } from "../graph/store";
import { activityQuery, refreshActivity, stopRun } from "./activity";
import { recall, remember } from "./memory";
import { nameForRun } from "./runName";

/** This page's request for a run, until the server has one to show for it. */
export type Request =
  /** Stop may be pressed before the server has named the run. */
  | { state: "sent"; id: Promise<string | undefined>; acceptedAt?: number }
  | { state: "clashed" }
  | { state: "refused"; notices: Notice[] }
  /** `latest` is the past run that was then the last. */
  | { state: "unanswered"; latest: string | undefined };

interface RunState {
  request?: Request;
  /** The past run that is no news to this tab, or "" for none. Undefined until the server has been asked. */
  seen?: string;
}

export const useRun = create<RunState>(() => ({}));

const seenKey = () => `run seen ${location.pathname}`;

export function markSeen(id: string) {
  remember("sessionStorage", seenKey(), id);
  useRun.setState({ seen: id });
}

/** What ended before this tab first came here is left to History, unless it went wrong with nobody looking. */
function noteFirstSight({ latest }: Activity) {
  const wasUnattended = latest?.trigger === "watch" || latest?.trigger === "schedule";
  const isNews = latest?.ending === "interrupted" || (wasUnattended && latest.ending !== "finished");
  markSeen(recall("sessionStorage", seenKey()) ?? (isNews ? "" : (latest?.id ?? "")));
}

/** The server's word takes the place of this page's request, once it is the later of the two. */
export function noteActivity(activity: Activity, heardAt: number) {
  const { request, seen } = useRun.getState();
  if (seen === undefined) noteFirstSight(activity);
  const isShown =
    request?.state === "sent"
      ? request.acceptedAt !== undefined && heardAt > request.acceptedAt
      : request?.state === "unanswered" &&
        (activity.runs.some(isByHand) || activity.latest?.id !== request.latest);
  if (isShown) dropRequest();
}

export const isByHand = ({ trigger }: LiveRun) => trigger === "canvas";

function outcomeOf(error: unknown, latest: string | undefined): Request {
  if (!(error instanceof ApiError) || error.notices.length === 0) return { state: "unanswered", latest };
  return error.status === 409 ? { state: "clashed" } : { state: "refused", notices: error.notices };
}

async function send(if_running: "wait" | "refuse") {
  if (useRun.getState().request?.state === "sent") return;
  const latest = queryClient.getQueryData(activityQuery(nameForRun()).queryKey)?.latest?.id;
  const started = pendingEdits().then(async (areMade) => {
    // The run was asked for with a rename that has since been refused or cancelled.
    if (!areMade) return undefined;
    const body = {
      workflow: currentWorkflow(),
      name: nameForRun(),
      title: useDocument.getState().name,
      if_running,
    };
    return bodyOf(await api.POST("/api/runs", { body })).id;
  });
  useRun.setState({ request: { state: "sent", id: started.catch(() => undefined) } });
  if (useRun.getState().seen === undefined) markSeen("");
  const outcome = await started.then(
    () => undefined,
    (error) => outcomeOf(error, latest),
  );
  if (outcome) {
    useRun.setState({ request: outcome });
    return refreshActivity();
  }
  if ((await started) === undefined) return dropRequest();
  // An answer that is already on its way may be from before the run.
  await queryClient.cancelQueries(activityQuery(nameForRun()));
  useRun.setState({ request: { state: "sent", id: started, acceptedAt: Date.now() } });
  await refreshActivity();
}

/** If another run of the workflow is under way, the server turns this down, and the user is asked. */
export function startRun() {
  return send("refuse");
}

export function queueRun() {
  return send("wait");
}

export async function stopSentRun() {
  const { request } = useRun.getState();
  const id = request?.state === "sent" && (await request.id);
  if (id) await stopRun(id);
}

export function dropRequest() {
  useRun.setState({ request: undefined });
}
