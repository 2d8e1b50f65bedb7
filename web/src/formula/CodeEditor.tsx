import "./code-editor.css";
import { closeCompletion } from "@codemirror/autocomplete";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Notice } from "../api/types";
import { formulaExtensions } from "./extensions";
import { changeBetween, rangeOf } from "./ranges";
import type { Suggestion } from "./suggestions";
import type { Vocabulary } from "./vocabulary";

export interface EditorHandle {
  /** Puts text in at the cursor. A call goes around whatever is selected. */
  insert: (halves: Suggestion["insert"]) => void;
  focus: () => void;
  /** Whether there was a list to close. */
  closeCompletion: () => boolean;
}

interface Props {
  ref: Ref<EditorHandle>;
  id?: string;
  label: string;
  hint: string;
  value: string;
  vocabulary: Vocabulary;
  notices: Notice[];
  /** Takes the focus at once, with the cursor here. */
  startAt?: number;
  onChange: (text: string) => void;
  onCursor: (cursor: number) => void;
}

/** Marks a change that came from the workflow, as by undo, and so must not be sent back to it. */
const fromOutside = Annotation.define<true>();

export default function CodeEditor(props: Props) {
  const { ref, value, notices } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const { id, label, hint, value, startAt } = latest();
    const editor = new EditorView({
      parent: host.current ?? undefined,
      doc: value,
      extensions: [
        formulaExtensions(() => latest().vocabulary),
        placeholder(hint),
        EditorView.contentAttributes.of({ ...(id && { id }), "aria-label": label }),
        EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
          const typed = docChanged && !transactions.some((each) => each.annotation(fromOutside));
          if (typed) latest().onChange(state.doc.toString());
          if (docChanged || selectionSet) latest().onCursor(state.selection.main.head);
        }),
      ],
    });
    view.current = editor;
    if (startAt !== undefined) {
      editor.dispatch({ selection: { anchor: Math.min(startAt, editor.state.doc.length) } });
      editor.focus();
    }
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const text = view.current?.state.doc.toString();
    if (text === undefined || text === value) return;
    view.current?.dispatch({ changes: changeBetween(text, value), annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const diagnostics = notices.flatMap(({ span, level, message }): Diagnostic[] => {
      const range = span && rangeOf(span, view.current?.state.doc.toString() ?? value);
      return range ? [{ ...range, severity: level, message }] : [];
    });
    view.current?.dispatch(setDiagnostics(view.current.state, diagnostics));
  }, [notices, value]);

  useImperativeHandle(ref, () => ({
    insert([before, after]) {
      if (!view.current) return;
      const { from, to } = view.current.state.selection.main;
      const head = before + (after && view.current.state.sliceDoc(from, to));
      view.current.dispatch({
        changes: { from, to, insert: head + after },
        selection: { anchor: from + head.length },
        scrollIntoView: true,
      });
      view.current.focus();
    },
    focus: () => view.current?.focus(),
    closeCompletion: () => view.current !== undefined && closeCompletion(view.current),
  }));

  return <div ref={host} className="code-editor" />;
}
