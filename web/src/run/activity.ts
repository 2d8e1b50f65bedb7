// Runs belong to the server, and pages ask it about them again and again. So a reload or a dropped connection loses
// nothing, and no tab holds one of the six connections that a browser allows to a host.

import { queryOptions, skipToken, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { api, bodyOf, useConnection } from "../api/client";
import { queryClient, workflowsQuery } from "../api/queries";
import type { Activity, LiveRun } from "../api/types";
import { messageOf } from "../notices/messageOf";

const ASK_EVERY_MS = { running: 150, watching: 300, idle: 1000 };
const IDLE: Activity = { runs: [] };

export const pastRunQuery = (name: string | undefined, id: string | undefined) =>
  queryOptions({
    queryKey: ["past run", name, id],
    queryFn:
      name && id
        ? async () =>
            bodyOf(await api.GET("/api/workflows/{name}/runs/{id}", { params: { path: { name, id } } }))
        : skipToken,
  });

export const activityQuery = (name: string | undefined) =>
  queryOptions({
    queryKey: ["activity", "of", name],
    queryFn: async ({ signal, client, queryKey }): Promise<Activity> => {
      if (!name) return IDLE;
      const now = bodyOf(
        await api.GET("/api/workflows/{name}/activity", { params: { path: { name } }, signal }),
      );
      // Fetched first, so that progress gives way to the result with no gap between.
      if (now.latest && now.latest.id !== client.getQueryData<Activity>(queryKey)?.latest?.id)
        await client.prefetchQuery(pastRunQuery(name, now.latest.id));
      return now;
    },
    staleTime: 0,
  });

/** While the server is away, the banner does the asking, and refreshes everything when it is back. */
export const useIsConnected = () => useConnection(({ state }) => state === "connected");

/** Keeps a workflow's activity fresh for the whole page, while that is in sight. */
export function useFollowedActivity(name: string | undefined) {
  const isConnected = useIsConnected();
  return useQuery({
    ...activityQuery(name),
    refetchInterval: ({ state: { data } }) =>
      isConnected && ASK_EVERY_MS[data?.runs.length ? "running" : data?.watch ? "watching" : "idle"],
  });
}

/** The runs of every workflow. */
export function useLiveRuns(): LiveRun[] {
  const isConnected = useIsConnected();
  const { data } = useQuery({
    queryKey: ["activity", "all"],
    queryFn: async ({ client, queryKey }) => {
      const runs = bodyOf(await api.GET("/api/runs"));
      const hasEnded = ({ id }: LiveRun) => runs.every((run) => run.id !== id);
      if (client.getQueryData<LiveRun[]>(queryKey)?.some(hasEnded))
        await client.invalidateQueries(workflowsQuery);
      return runs;
    },
    refetchInterval: isConnected && ASK_EVERY_MS.idle,
  });
  return data ?? [];
}

/** An answer that is already on its way may be from before the change. */
export async function refreshActivity() {
  await queryClient.cancelQueries({ queryKey: ["activity"] });
  await queryClient.invalidateQueries({ queryKey: ["activity"] });
}

export async function stopRun(id: string) {
  try {
    bodyOf(await api.POST("/api/runs/{id}/cancel", { params: { path: { id } } }));
  } catch (error) {
    toast.error("Could not stop the run", { description: messageOf(error) });
  }
  await refreshActivity();
}
