import type { Workflow } from "../api/types";
import { EMPTY_WORKFLOW } from "../graph/edits";
import { sameJson } from "../graph/records";

/**
 * One page's unsaved edits, kept in the browser so that they outlive it. Each page writes under an id of its
 * own, so none can replace another's. A page that takes over a draft moves it to its own id.
 */
export interface Draft {
  id: string;
  workflow: Workflow;
  name: string;
  /** The name in the page's address. A new workflow may have been given another since. */
  address: string;
  /** Of the file that the edits began from. Undefined for a new workflow. */
  etag: string | undefined;
  /** Undefined if Rowloom wrote it when it kept one draft for each name, which belonged to no tab. */
  edited?: string;
  /** Its page has not said goodbye, so it is either still there or has crashed. */
  isHeld?: boolean;
  /** The id of its file in the bin. It stays out of sight until the file is restored. */
  bin?: string;
}

// Several workspaces may be served from one address in turn.
const prefixFor = (folder: string) => `draft ${JSON.stringify(folder)} `;

/** A browser may refuse storage altogether, or have no room. */
function ifAllowed<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function readDraft(folder: string, id: string): Draft | undefined {
  const stored = ifAllowed(() => JSON.parse(localStorage.getItem(prefixFor(folder) + id) ?? "null"));
  // A draft with no address has it for its id.
  return Array.isArray(stored?.workflow?.nodes) ? { address: id, ...stored, id } : undefined;
}

/** The last edited first. */
export function readDrafts(folder: string): Draft[] {
  const prefix = prefixFor(folder);
  return (ifAllowed(() => Object.keys(localStorage)) ?? [])
    .flatMap((key) => (key.startsWith(prefix) && readDraft(folder, key.slice(prefix.length))) || [])
    .sort((a, b) => (b.edited ?? "").localeCompare(a.edited ?? "") || a.id.localeCompare(b.id));
}

/** Says whether the browser took it. */
export function writeDraft(folder: string, { id, ...draft }: Draft): boolean {
  const write = () => {
    localStorage.setItem(prefixFor(folder) + id, JSON.stringify(draft));
    return true;
  };
  return ifAllowed(write) ?? false;
}

export function removeDraft(folder: string, id: string) {
  ifAllowed(() => localStorage.removeItem(prefixFor(folder) + id));
}

/** A new workflow with nothing in it yet. Its draft only keeps other tabs from taking its name. */
export function isBlank({ workflow, name, address, etag }: Draft): boolean {
  return etag === undefined && name === address && sameJson(workflow, EMPTY_WORKFLOW);
}

const markFor = (id: string) => `own draft ${id}`;

/** Notes that this tab made a draft. The note outlives a reload, and a duplicated tab has it too. */
export function markAsOwn(id: string) {
  ifAllowed(() => sessionStorage.setItem(markFor(id), "yes"));
}

export function disown(id: string) {
  ifAllowed(() => sessionStorage.removeItem(markFor(id)));
}

export function isOwn({ id }: Draft): boolean {
  return Boolean(ifAllowed(() => sessionStorage.getItem(markFor(id))));
}
