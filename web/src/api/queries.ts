import { QueryClient, queryOptions } from "@tanstack/react-query";
import { api, bodyOf } from "./client";
import type { Dialect, View, Workflow } from "./types";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is local: it answers whether or not the machine is online.
      networkMode: "always",
      retry: false,
      staleTime: 10_000,
      gcTime: 30_000,
      // Coming back from another program is when a file is most likely to have changed.
      refetchOnWindowFocus: "always",
    },
  },
});

/** A workflow with only the parts that bear on data, and a key that changes when they do. */
export interface Recipe {
  workflow: Workflow;
  key: string;
}

export interface PreviewTarget {
  node: string;
  port?: string;
  view?: View;
}

export const PAGE_ROWS = 200;
/** Opening or editing a workflow sends nothing to any connection. */
const fetch = "never" as const;
export const NEVER_STALE = { staleTime: Number.POSITIVE_INFINITY, refetchOnWindowFocus: false };

export const catalogueQuery = queryOptions({
  queryKey: ["catalogue"],
  queryFn: async () => bodyOf(await api.GET("/api/nodes")),
  ...NEVER_STALE,
});

export const functionsQuery = queryOptions({
  queryKey: ["functions"],
  queryFn: async () => bodyOf(await api.GET("/api/functions")),
  ...NEVER_STALE,
  gcTime: Number.POSITIVE_INFINITY,
});

export const workflowsQuery = queryOptions({
  queryKey: ["workflows"],
  queryFn: async () => bodyOf(await api.GET("/api/workflows")),
  staleTime: 0,
});

export const workspaceQuery = queryOptions({
  queryKey: ["workspace"],
  queryFn: async () => bodyOf(await api.GET("/api/workspace")),
});

export const filesQuery = queryOptions({
  queryKey: ["files"],
  queryFn: async () => bodyOf(await api.GET("/api/files")),
  staleTime: 0,
});

export const outlineQuery = ({ workflow, key }: Recipe) =>
  queryOptions({
    queryKey: ["outline", key],
    queryFn: async ({ signal }) => bodyOf(await api.POST("/api/outline", { body: { workflow }, signal })),
    ...NEVER_STALE,
  });

export const checkQuery = ({ workflow, key }: Recipe) =>
  queryOptions({
    queryKey: ["data", "check", key],
    queryFn: async ({ signal }) =>
      bodyOf(await api.POST("/api/check", { body: { workflow, fetch }, signal })),
  });

export const countsQuery = ({ workflow, key }: Recipe) =>
  queryOptions({
    queryKey: ["data", "counts", key],
    queryFn: async ({ signal }) =>
      bodyOf(await api.POST("/api/counts", { body: { workflow, fetch }, signal })),
  });

export const previewQuery = ({ workflow, key }: Recipe, target: PreviewTarget, page: number) =>
  queryOptions({
    queryKey: ["data", "preview", key, target, page],
    queryFn: async ({ signal, client, queryKey }) => {
      const haste = client.getQueryData(queryKey) ? ("none" as const) : ("provisional" as const);
      const body = { workflow, fetch, ...target, offset: page * PAGE_ROWS, limit: PAGE_ROWS, haste };
      return bodyOf(await api.POST("/api/preview", { body, signal }));
    },
    // A hasty answer has no total, and is followed by the full one.
    refetchInterval: ({ state }) => state.status === "success" && state.data?.total_rows === null && 30,
  });

export const sqlQuery = ({ workflow, key }: Recipe, target: PreviewTarget, to: Dialect) =>
  queryOptions({
    queryKey: ["data", "sql", key, target, to],
    queryFn: async ({ signal }) =>
      bodyOf(await api.POST("/api/sql", { body: { workflow, ...target, to }, signal })),
  });

/** Asks again for everything that was read from files, after some have been written. */
export function refreshData() {
  void queryClient.invalidateQueries({ queryKey: ["data"] });
}
