// Pages are real page loads, so the browser's own guard protects unsaved edits on every way out.

/** The address of a workflow. Workspace files named in `sources` are added to it when it opens. */
export function workflowUrl(name: string, sources: string[] = []): string {
  const query = new URLSearchParams(sources.map((path) => ["source", path])).toString();
  return `/w/${encodeURIComponent(name)}${query && `?${query}`}`;
}

export function workflowInUrl(): { name: string; sources: string[] } | undefined {
  const name = /^\/w\/([^/]+)\/?$/.exec(location.pathname)?.[1];
  if (name === undefined) return undefined;
  return { name: decodeURIComponent(name), sources: new URLSearchParams(location.search).getAll("source") };
}

export function showWorkflowInUrl(name: string) {
  history.replaceState(null, "", workflowUrl(name));
}
