import { Check, Network, Redo2, Undo2 } from "lucide-react";
import type { MouseEvent } from "react";
import { useEffect } from "react";
import { useStore } from "zustand";
import { ConnectionsButton } from "../connections/ConnectionsDialog";
import { redo, undo, undoHistory, useWorkflow } from "../graph/store";
import { HistoryButton } from "../run/History";
import { RunButton } from "../run/RunButton";
import { ScheduleButton } from "../run/ScheduleButton";
import { WatchSwitch } from "../run/WatchSwitch";
import { shortcut } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Logo } from "../ui/Logo";
import { save, useDocument, useHasUnsavedEdits } from "./document";
import { hasPendingEdits, pendingEdits } from "./pending";
import { selectNodes } from "./selection";

/** Clicking the link commits a name that is being typed, and the later nodes must follow before the page is left. */
async function finishEditsFirst(event: MouseEvent<HTMLAnchorElement>) {
  if (!hasPendingEdits()) return;
  const { href } = event.currentTarget;
  event.preventDefault();
  if (await pendingEdits()) location.assign(href);
}

export function Toolbar() {
  const canUndo = useStore(undoHistory, (history) => history.pastStates.length > 0);
  const canRedo = useStore(undoHistory, (history) => history.futureStates.length > 0);
  const cluster = useWorkflow(({ workflow }) => workflow.cluster);

  return (
    <header className="toolbar">
      <a className="toolbar-home" href="/" onClick={finishEditsFirst}>
        <Logo size={22} /> Workflows
      </a>
      <span className="toolbar-slash" aria-hidden>
        /
      </span>
      <FileName />
      <div className="toolbar-actions">
        {cluster && (
          <button
            type="button"
            className="quiet-button"
            title={`Runs go to the cluster ${cluster}`}
            onClick={() => selectNodes([])}
          >
            <Network size={14} /> On Spark
          </button>
        )}
        <ConnectionsButton />
        <ScheduleButton />
        <HistoryButton />
        <span className="toolbar-divider" />
        <IconButton icon={Undo2} label="Undo" shortcut={shortcut("Z")} disabled={!canUndo} onClick={undo} />
        <IconButton icon={Redo2} label="Redo" shortcut={shortcut("Y")} disabled={!canRedo} onClick={redo} />
        <span className="toolbar-divider" />
        <WatchSwitch />
        <button type="button" className="button" title={shortcut("S")} onClick={save}>
          Save
        </button>
        <RunButton />
      </div>
    </header>
  );
}

function FileName() {
  const { name, etag, saving } = useDocument();
  const unsaved = useHasUnsavedEdits();
  const isNew = etag === undefined;

  useEffect(() => {
    document.title = `${unsaved ? "• " : ""}${name} · Rowloom`;
  }, [name, unsaved]);

  return (
    <>
      {isNew ? (
        <input
          className="input toolbar-name"
          aria-label="Workflow name"
          placeholder="Name this workflow"
          spellCheck={false}
          value={name}
          onFocus={(event) => event.target.select()}
          onChange={(event) => useDocument.setState({ name: event.target.value.replace(/[/\\]/g, "-") })}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
      ) : (
        <h1 className="truncate">{name}</h1>
      )}
      <span className="toolbar-status" role="status" data-unsaved={unsaved}>
        {saving ? "Saving…" : unsaved ? "Unsaved changes" : isNew ? "New" : <SavedMark />}
      </span>
    </>
  );
}

function SavedMark() {
  return (
    <>
      <Check size={13} />
      Saved
    </>
  );
}
