// Pages are real page loads, so the browser's own guard protects unsaved edits on every way out.

export const NEW_NAME = "untitled";

export interface EditorRoute {
  page: "editor";
  name: string;
  /** A new workflow is asked for. If the name is taken, it gets a number. */
  isNew: boolean;
  /** This tab was showing a workflow with no file here, before a reload or a step back. */
  wasNew: boolean;
  /** The id of a draft to carry on with. */
  draft: string | undefined;
  sources: string[];
}

type Route = EditorRoute | { page: "home" } | { page: "unknown"; name: string };

/** The address of a workflow. Given workspace files as `sources`, that of a new one which starts with them. */
export function workflowUrl(name: string, sources: string[] = []): string {
  const query = new URLSearchParams(sources.map((path) => ["source", path])).toString();
  return `/w/${encodeURIComponent(name)}${query && `?${query}`}`;
}

export function newWorkflowUrl(name: string): string {
  return `${workflowUrl(name)}?new`;
}

export function draftUrl({ id, address }: { id: string; address: string }): string {
  return `${workflowUrl(address)}?${new URLSearchParams({ draft: id })}`;
}

/** A typed address may hold a bare `%`. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function routeInUrl(): Route {
  const parts = location.pathname.split("/").filter(Boolean).map(decoded);
  const name = parts.at(-1);
  if (name === undefined || location.pathname === "/index.html") return { page: "home" };
  if (parts.length !== 2 || parts[0] !== "w") return { page: "unknown", name };
  const query = new URLSearchParams(location.search);
  const sources = query.getAll("source");
  return {
    page: "editor",
    name,
    isNew: query.has("new") || sources.length > 0,
    wasNew: history.state?.isNew === true,
    draft: query.get("draft") ?? undefined,
    sources,
  };
}

export function showWorkflowInUrl(name: string, isNew: boolean) {
  if (location.pathname + location.search === workflowUrl(name) && history.state?.isNew === isNew) return;
  history.replaceState({ isNew }, "", workflowUrl(name));
}
