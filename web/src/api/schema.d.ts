type S = components["schemas"];
type R<T> = { 200: { headers: {}; content: { "application/json": T } }; 422: { headers: {}; content: { "application/json": { notices: S["Notice"][] } } } };
type B<T> = { content: { "application/json": T } };
type W = B<{ workflow: S["Workflow"] }>;
type PC = { name: string; columns?: S["Column"][] };
export interface paths {
  "/api/nodes": { get: { responses: R<S["NodeInfo"][]> } };
  "/api/workflows": { get: { responses: R<{ name: string; title?: string; modified: string; nodes: number }[]> } };
  "/api/workflows/{name}": { get: { parameters: { path: { name: string } }; responses: R<S["Workflow"]> }; put: { parameters: { path: { name: string } }; requestBody: B<S["Workflow"]>; responses: R<unknown> } };
  "/api/files": { get: { responses: R<S["WorkspaceFile"][]> }; post: { parameters: { query: { name: string } }; requestBody: B<string>; responses: R<S["WorkspaceFile"]> } };
  "/api/outline": { post: { requestBody: W; responses: R<S["Outline"]> } };
  "/api/check": { post: { requestBody: W; responses: R<S["Check"]> } };
  "/api/counts": { post: { requestBody: W; responses: R<S["Report"]> } };
  "/api/preview": { post: { requestBody: B<{ workflow: S["Workflow"]; node: string; port?: string; offset: number; limit: number }>; responses: R<S["Preview"]> } };
  "/api/runs": { post: { requestBody: W; responses: R<{ id: string }> } };
  "/api/runs/{id}/cancel": { post: { parameters: { path: { id: string } }; responses: R<unknown> } };
}
export interface components { schemas: {
  TypeName: "text"|"integer"|"decimal"|"float"|"boolean"|"date"|"time"|"datetime"|"timestamp"|"empty";
  Column: { name: string; type: S["TypeName"] };
  Notice: { level: "info"|"warning"|"error"; code: string; message: string; node?: string; setting?: string; column?: string; example?: string; hint?: string };
  TypeOverride: S["TypeName"] | { type: S["TypeName"]; format?: string; on_error?: "fail"|"null"; decimal_mark?: "."|"," };
  WorkflowNode: { id: string; type: string; label?: string; config?: Record<string, unknown>; types?: Record<string, S["TypeOverride"]>; position?: { x: number; y: number } };
  Workflow: { version: number; name?: string; parameters?: Record<string, string>; totals?: string[]; nodes: S["WorkflowNode"][]; edges: { from: string; to: string }[] };
  NodeInfo: { type: string; title: string; category: string; summary: string; inputs: string[]; outputs: string[]; schema: unknown };
  Outline: { nodes: Record<string, { inputs: string[]; outputs: string[]; summary: string }> };
  Check: { nodes: Record<string, { inputs: PC[]; outputs: PC[]; detected: Record<string, string> }>; notices: S["Notice"][] };
  Report: { status: "ok"|"failed"|"cancelled"; nodes: Record<string, { ports: Record<string, { rows: number }> }>; outputs: { node: string; path: string; rows: number }[]; notices: S["Notice"][] };
  Preview: { columns: S["Column"][]; rows: (string|null)[][]; total_rows: number|null; notices: S["Notice"][] };
  WorkspaceFile: { path: string; size: number; modified: string };
  RunEvent: { type: "progress"; message: string; node?: string; done: number; total: number } | { type: "finished"; report: S["Report"] };
} }
