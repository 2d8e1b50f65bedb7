import type { Workspace } from "../api/types";
import { type Draft, readDrafts, writeDraft } from "./storage";

/** Where a workflow's file is: in the workspace under its name, or in the bin under an id. */
export type Place = Pick<Draft, "name" | "bin">;

interface Move {
  folder: string;
  from: Place;
  to: Place;
}

const channel = new BroadcastChannel("workflow moves");

/** A new workflow has no file, whatever it is called. */
export function isAt(draft: Place & Pick<Draft, "etag">, place: Place): boolean {
  return draft.etag !== undefined && draft.bin === place.bin && draft.name === place.name;
}

function moveDraft(folder: string, draft: Draft, { name, bin }: Place) {
  writeDraft(folder, { ...draft, name, address: name, bin });
}

/** Has a file's drafts, and the pages that are editing it, follow it to a new name, into the bin or out of it. */
export function followMove(folder: string, from: Place, to: Place) {
  for (const draft of readDrafts(folder)) if (isAt(draft, from)) moveDraft(folder, draft, to);
  channel.postMessage({ folder, from, to } satisfies Move);
}

export function onMove(listener: (move: Move) => void) {
  channel.addEventListener("message", ({ data }) => listener(data));
}

/** Catches up with files that were deleted or restored from elsewhere, such as another browser. */
export function catchUpWithBin({ folder, bin }: Workspace, names: string[]) {
  for (const draft of readDrafts(folder)) {
    const { name, etag, edited } = draft;
    if (etag === undefined) continue;
    if (names.includes(name)) {
      if (draft.bin && !bin.some(({ id }) => id === draft.bin)) moveDraft(folder, draft, { name });
    } else if (!draft.bin) {
      const binned = bin.find((each) => each.name === name);
      if (binned && new Date(binned.deleted) > new Date(edited ?? 0))
        moveDraft(folder, draft, { name, bin: binned.id });
    }
  }
}
