import { queryOptions } from "@tanstack/react-query";
import { api, bodyOf } from "../api/client";
import { NEVER_STALE, queryClient, refreshData } from "../api/queries";
import type { ConnectionDraft } from "../api/types";

export const kindsQuery = queryOptions({
  queryKey: ["connection-kinds"],
  queryFn: async () => bodyOf(await api.GET("/api/connection-kinds")),
  ...NEVER_STALE,
});

export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: async () => bodyOf(await api.GET("/api/connections")),
});

const named = (name: string) => ({ params: { path: { name } } });

export const offersQuery = (name: string) =>
  queryOptions({
    queryKey: ["connections", name, "offers"],
    queryFn: async () => bodyOf(await api.GET("/api/connections/{name}/offers", named(name))),
    refetchOnWindowFocus: false,
  });

/** The table that a name means, with its row count, or null if there is none. */
export const tableQuery = (name: string, table: string) =>
  queryOptions({
    queryKey: ["data", "table", name, table],
    queryFn: async ({ signal }) => {
      const params = { path: { name }, query: { table } };
      return bodyOf(await api.GET("/api/connections/{name}/offers", { params, signal }))[0] ?? null;
    },
    staleTime: 0,
  });

async function changed() {
  refreshData();
  await queryClient.invalidateQueries({ queryKey: ["connections"] });
}

export async function saveConnection(name: string, body: ConnectionDraft) {
  bodyOf(await api.PUT("/api/connections/{name}", { ...named(name), body }));
  await changed();
}

export async function deleteConnection(name: string) {
  bodyOf(await api.DELETE("/api/connections/{name}", named(name)));
  await changed();
}

export async function testConnection(name: string, body: ConnectionDraft): Promise<string> {
  return bodyOf(await api.POST("/api/connections/{name}/test", { ...named(name || "new"), body })).message;
}
