import type { Workflow } from "../api/types";
import { showWorkflowInUrl } from "../app/routes";
import { useDocument } from "../editor/document";
import { freeName } from "../graph/names";
import { sameJson } from "../graph/records";
import { currentWorkflow, useWorkflow } from "../graph/store";
import { useUnfollowed, wholeWorkflow } from "../rename/follow";
import { isAt, onMove } from "./moves";
import { PAGE_ID } from "./presence";
import { type Draft, isBlank, markAsOwn, readDraft, readDrafts, removeDraft, writeDraft } from "./storage";

/** A name for a new workflow that no file has, and no other new workflow. */
export function unusedName(folder: string, wanted: string, files: string[]): string {
  const others = readDrafts(folder).filter(({ id, bin }) => id !== PAGE_ID && !bin);
  return freeName(wanted, [...files, ...others.flatMap(({ name, address }) => [name, address])], "-");
}

/** Keeps this page's draft, and its address, in step with the editor for as long as the page lives. */
export class DraftKeeper {
  private edited = new Date().toISOString();
  /** Set while the file is in the bin, with what was on screen when it went. */
  private binned?: { bin: string; workflow: Workflow };
  private hasLeft = false;

  constructor(
    private readonly folder: string,
    private address: string,
  ) {}

  /** `taken` is the draft that the editor was filled from, which this page's then replaces. */
  start(taken?: Draft) {
    markAsOwn(PAGE_ID);
    this.showAddress();
    this.edited = taken?.edited ?? this.edited;
    // The browser may have room for only one of the two.
    if (taken) removeDraft(this.folder, taken.id);
    if (!this.keep() && taken) writeDraft(this.folder, taken);

    useWorkflow.subscribe(() => {
      this.edited = new Date().toISOString();
      this.keep();
    });
    useUnfollowed.subscribe(() => this.keep());
    useDocument.subscribe((file, before) => {
      if (file.saved !== before.saved) this.binned = undefined;
      if (file.etag !== undefined) this.address = file.name;
      if (file.etag !== before.etag || file.name !== before.name) this.showAddress();
      this.keep();
    });
    onMove(({ folder, from, to }) => {
      if (folder !== this.folder || !isAt({ ...useDocument.getState(), bin: this.binned?.bin }, from)) return;
      this.binned = to.bin === undefined ? undefined : { bin: to.bin, workflow: currentWorkflow() };
      useDocument.setState({ name: to.name });
    });
    window.addEventListener("storage", () => {
      if (!readDraft(this.folder, PAGE_ID)) this.keep();
    });
    window.addEventListener("pagehide", () => this.leave());
  }

  /**
   * Two tabs that start a workflow at the same instant cannot see each other's choice of name.
   * When they do, the one with the greater id takes another.
   */
  yieldNameOnClash(wanted: string, files: string[]) {
    const clashes = ({ id, address, etag }: Draft) =>
      id < PAGE_ID && etag === undefined && address === this.address;
    window.addEventListener("storage", () => {
      const { name, etag } = useDocument.getState();
      if (etag !== undefined || name !== this.address || !readDrafts(this.folder).some(clashes)) return;
      this.address = unusedName(this.folder, wanted, files);
      useDocument.setState({ name: this.address });
    });
  }

  private showAddress() {
    showWorkflowInUrl(this.address, useDocument.getState().etag === undefined);
  }

  private draft(): Draft | undefined {
    const [{ name, etag, saved }, workflow] = [useDocument.getState(), wholeWorkflow()];
    if (etag !== undefined && sameJson(workflow, saved)) return undefined;
    // Work that goes on after a Delete was not deleted.
    const bin = this.binned?.workflow === workflow ? this.binned.bin : undefined;
    return {
      id: PAGE_ID,
      workflow,
      name,
      address: this.address,
      etag,
      edited: this.edited,
      isHeld: true,
      bin,
    };
  }

  /** Says whether the edits, if there are any, are safe. */
  private keep(): boolean {
    if (this.hasLeft) return true;
    const draft = this.draft();
    if (!draft) removeDraft(this.folder, PAGE_ID);
    const isDraftKept = !draft || writeDraft(this.folder, draft);
    if (isDraftKept !== useDocument.getState().isDraftKept) useDocument.setState({ isDraftKept });
    return isDraftKept;
  }

  private leave() {
    this.hasLeft = true;
    const draft = this.draft();
    if (draft && !isBlank(draft)) writeDraft(this.folder, { ...draft, isHeld: false });
    else removeDraft(this.folder, PAGE_ID);
  }
}
