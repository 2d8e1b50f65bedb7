import createClient from "openapi-fetch";
import { create } from "zustand";
import type { paths } from "./schema";
import type { Notice } from "./types";

export const useConnection = create<{ state: "connected" | "unreachable" | "unauthorised" }>(() => ({
  state: "connected",
}));

export const api = createClient<paths>();

api.use({
  onResponse({ response, schemaPath }) {
    if (response.status === 401) useConnection.setState({ state: "unauthorised" });
    // The health route needs no token, so its answer proves nothing about ours.
    else if (schemaPath !== "/api/health") useConnection.setState({ state: "connected" });
  },
  onError({ request }) {
    if (!request.signal.aborted) useConnection.setState({ state: "unreachable" });
  },
});

/** A request that the server answered with a fault. */
export class ApiError extends Error {
  readonly status: number;
  readonly notices: Notice[];

  constructor(status: number, body: unknown) {
    const notices = (body as { notices?: Notice[] } | undefined)?.notices ?? [];
    super(notices.find((notice) => notice.level === "error")?.message ?? `The server answered ${status}.`);
    this.status = status;
    this.notices = notices;
  }
}

export function bodyOf<Body>(result: { data?: Body; error?: unknown; response: Response }): Body {
  if (!result.response.ok) throw new ApiError(result.response.status, result.error);
  return result.data as Body;
}

export function noticesOf(error: unknown): Notice[] {
  if (error instanceof ApiError && error.notices.length > 0) return error.notices;
  // What the browser throws for a failed request is of a narrower kind, such as TypeError.
  const isOurs = error instanceof Error && error.name === "Error";
  const message = isOurs ? error.message : "The Rowloom server is not answering.";
  return [{ level: "error", code: "request.failed", message }];
}
