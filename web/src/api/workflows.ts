import { api, bodyOf } from "./client";
import type { Workflow } from "./types";

const ROUTE = "/api/workflows/{name}";

export interface StoredWorkflow {
  workflow: Workflow;
  etag: string | undefined;
}

/** Gives undefined if the workspace has no workflow of that name. */
export async function readWorkflow(name: string): Promise<StoredWorkflow | undefined> {
  const result = await api.GET(ROUTE, { params: { path: { name } }, cache: "no-store" });
  if (result.response.status === 404) return undefined;
  return { workflow: bodyOf(result), etag: result.response.headers.get("ETag") ?? undefined };
}

/** Replaces the version with that ETag, or creates the file if there is none. Gives the new ETag. */
export async function writeWorkflow(name: string, { workflow, etag }: StoredWorkflow) {
  const result = await api.PUT(ROUTE, {
    params: { path: { name } },
    headers: { "If-Match": etag },
    body: workflow,
  });
  bodyOf(result);
  return result.response.headers.get("ETag") ?? undefined;
}
