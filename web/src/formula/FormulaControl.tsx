import "./formula.css";
import * as Popover from "@radix-ui/react-popover";
import { Maximize2, SquareFunction } from "lucide-react";
import { lazy, Suspense, useMemo, useRef, useState } from "react";
import type { Notice } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import type { ControlProps } from "../forms/controlProps";
import { asText } from "../forms/schema";
import { NoticeList } from "../notices/NoticeList";
import { IconButton } from "../ui/IconButton";
import { WorkDialog } from "../ui/WorkDialog";
import type { EditorHandle } from "./CodeEditor";
import { callAt } from "./calls";
import { FunctionHelp } from "./FunctionHelp";
import { spellName } from "./quoting";
import { Reference } from "./Reference";
import { useVocabulary } from "./useVocabulary";

const CodeEditor = lazy(() => import("./CodeEditor"));

/** The notices that point into one formula. */
export function useFormulaNotices({ node, path }: ControlProps): Notice[] {
  const { notices } = useAnalysis();
  return useMemo(
    () => notices.filter((notice) => notice.node === node.id && notice.span?.path === path),
    [notices, node.id, path],
  );
}

export function FormulaControl(props: ControlProps) {
  const { id, label, node, onChange } = props;
  const { titleOf } = useAnalysis();
  const vocabulary = useVocabulary(props);
  const notices = useFormulaNotices(props);
  const inline = useRef<EditorHandle>(null);
  const large = useRef<EditorHandle>(null);
  const value = asText(props.value);
  const [cursor, setCursor] = useState(value.length);
  const [open, setOpen] = useState<"functions" | "dialog">();

  const call = callAt(value, cursor, vocabulary.functions);
  const [table] = vocabulary.tables;
  const editor = {
    label,
    value,
    vocabulary,
    notices,
    hint: vocabulary.isQuery
      ? `SELECT * FROM ${table ? spellName(table) : "…"}`
      : "Type a column or a function",
    onChange: (text: string) => onChange(text, true),
    onCursor: setCursor,
  };
  const waiting = <pre className="code-editor">{value}</pre>;
  const problems = (
    <div className="formula-notices" data-stale={notices.some(({ span }) => span?.text !== value)}>
      <NoticeList notices={notices} />
    </div>
  );

  return (
    <div className="formula" data-query={vocabulary.isQuery}>
      <div className="input formula-box">
        <Suspense fallback={waiting}>
          <CodeEditor ref={inline} id={id} {...editor} />
        </Suspense>
        <div className="formula-tools">
          <Popover.Root
            open={open === "functions"}
            onOpenChange={(on) => setOpen(on ? "functions" : undefined)}
          >
            <Popover.Trigger className="quiet-button" hidden={vocabulary.functions.length === 0}>
              <SquareFunction size={14} /> Functions
            </Popover.Trigger>
            <Popover.Portal>
              <Popover.Content
                className="picker function-picker nokey"
                aria-label="Functions"
                side="left"
                align="start"
                sideOffset={12}
                collisionPadding={8}
                onCloseAutoFocus={(event) => event.preventDefault()}
                onEscapeKeyDown={() => inline.current?.focus()}
              >
                <Reference
                  vocabulary={vocabulary}
                  onPick={(insert) => {
                    setOpen(undefined);
                    inline.current?.insert(insert);
                  }}
                />
              </Popover.Content>
            </Popover.Portal>
          </Popover.Root>
          <IconButton icon={Maximize2} label="Expand the editor" onClick={() => setOpen("dialog")} />
        </div>
        {call && !open && <FunctionHelp {...call} />}
      </div>
      {problems}
      {open === "dialog" && (
        <WorkDialog
          editsWorkflow
          title={`${titleOf(node)}: ${label}`}
          onClose={() => setOpen(undefined)}
          onEscape={() => large.current?.closeCompletion() ?? false}
          focusAfter={() => inline.current?.focus()}
        >
          <div className="formula-desk">
            <Suspense fallback={waiting}>
              <CodeEditor ref={large} startAt={cursor} {...editor} />
            </Suspense>
            {problems}
            {call && <FunctionHelp {...call} />}
          </div>
          <Reference vocabulary={vocabulary} withNames onPick={(insert) => large.current?.insert(insert)} />
        </WorkDialog>
      )}
    </div>
  );
}
