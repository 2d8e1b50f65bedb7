// A workflow's schedule and its watch. Both run its file, never what is on screen.

import { api, bodyOf } from "../api/client";
import { queryClient, workflowsQuery } from "../api/queries";
import type { Timing } from "../api/types";
import { refreshActivity } from "./activity";

/** With no timing, switches it off. */
export async function setSchedule(name: string, timing?: Timing) {
  const [route, params] = ["/api/workflows/{name}/schedule", { path: { name } }] as const;
  if (timing) bodyOf(await api.PUT(route, { params, body: { cron: timing.cron, zone: timing.zone } }));
  else bodyOf(await api.DELETE(route, { params }));
  await queryClient.invalidateQueries(workflowsQuery);
}

/** With no settings, switches it off. */
export async function setWatch(name: string, settings?: { every: number | undefined }) {
  const [route, params] = ["/api/workflows/{name}/watch", { path: { name } }] as const;
  if (settings) bodyOf(await api.PUT(route, { params, body: settings }));
  else bodyOf(await api.DELETE(route, { params }));
  await Promise.all([refreshActivity(), queryClient.invalidateQueries(workflowsQuery)]);
}
