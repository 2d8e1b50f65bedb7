import { useQueries, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { queryClient } from "../api/queries";
import { isInUse, PAGE_ID } from "./presence";
import { type Draft, isBlank, readDrafts, removeDraft, writeDraft } from "./storage";

/** A crash sends no word, so it is looked for this often. */
const LOOK_AGAIN_MS = 3000;

export interface ListedDraft extends Draft {
  /** Only a draft that its page has left may be opened or discarded. */
  status: "left" | "in use" | "unknown";
}

export function refreshDrafts() {
  void queryClient.invalidateQueries({ queryKey: ["drafts"] });
}

window.addEventListener("storage", refreshDrafts);

/** The unsaved work of other pages, open or gone, the last edited first. */
export function useDrafts(folder: string): ListedDraft[] {
  const read = () =>
    readDrafts(folder).filter((draft) => draft.id !== PAGE_ID && !draft.bin && !isBlank(draft));
  const { data: drafts } = useQuery({ queryKey: ["drafts", folder], queryFn: read, initialData: read });
  const answers = useQueries({
    queries: drafts.map((draft) => ({
      queryKey: ["draft in use", draft.id],
      queryFn: () => isInUse(draft),
      enabled: draft.isHeld === true,
      refetchInterval: LOOK_AGAIN_MS,
    })),
  });
  return drafts.map((draft, index) => {
    const inUse = draft.isHeld ? answers[index]?.data : false;
    return { ...draft, status: inUse === undefined ? "unknown" : inUse ? "in use" : "left" };
  });
}

export function discardDraft(folder: string, { status: _, ...draft }: ListedDraft) {
  const undo = () => {
    if (!writeDraft(folder, draft)) toast.error("The browser has no room to keep them.");
    refreshDrafts();
  };
  removeDraft(folder, draft.id);
  refreshDrafts();
  toast(`Discarded the unsaved edits to ${draft.name || draft.address}.`, {
    action: { label: "Undo", onClick: undo },
  });
}
