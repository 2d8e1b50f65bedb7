import "./overrides.css";
import { X } from "lucide-react";
import type { Notice, TypeOverride, WorkflowNode } from "../api/types";
import { own } from "../graph/records";
import { edit } from "../graph/store";
import { NoticeList } from "../notices/NoticeList";
import { IconButton } from "../ui/IconButton";
import { nodesOf, setOverrides, useForced, useNodeTitles, useSetAtSource } from "./forced";
import { OverrideOptions } from "./OverrideOptions";
import { SourceChoice } from "./SourceChoice";
import { TypeControl } from "./TypeControl";

/** The types forced on a node. They stay within reach here when a bad one has taken the grid away. */
export function OverrideList({ node, notices }: { node: WorkflowNode; notices: Notice[] }) {
  const overrides = [...useForced(node.id)];
  const titlesOf = useNodeTitles();
  const setAtSource = useSetAtSource(node.id);
  if (overrides.length === 0) return null;
  return (
    <section className="inspector-section">
      <h3 className="section-title">Forced types</h3>
      <NoticeList notices={notices.filter(({ column }) => !own(node.types, column ?? ""))} />
      {overrides.map(([column, { override, homes, needs }]) => {
        const change = (next: TypeOverride | undefined, typing?: boolean) =>
          edit(
            (workflow) => setOverrides(workflow, homes, next),
            typing ? `${node.id}:${column}` : undefined,
          );
        // The offer to move it says the same as that warning, and more.
        const shown = notices.filter(
          (notice) => notice.column === column && !(needs && notice.code === "type.already_read"),
        );
        return (
          <fieldset key={column} className="override" aria-label={`Forced on ${column}`}>
            <div className="override-heading">
              <strong className="truncate">{column}</strong>
              <TypeControl
                aria-label={`Force ${column} to`}
                found={undefined}
                override={override}
                onChange={change}
              />
              <IconButton icon={X} label={`Stop forcing ${column}`} onClick={() => change(undefined)} />
            </div>
            {!own(node.types, column) && (
              <p className="help">Set at {titlesOf(nodesOf(homes))}, where it is read.</p>
            )}
            <OverrideOptions override={override} onChange={change} />
            {needs && (
              <>
                <p className="override-late">
                  The cells have been read by now, so how they were written is lost here.
                </p>
                <SourceChoice origin={needs} onChoose={() => setAtSource(needs, override)} />
              </>
            )}
            <NoticeList notices={shown} />
          </fieldset>
        );
      })}
    </section>
  );
}
