import type { NodeProps } from "@xyflow/react";
import { GripHorizontal, Ungroup } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { addsToSelection } from "../editor/selection";
import { noteLines, withGroups, withNotes } from "../graph/annotations";
import { edit } from "../graph/store";
import { IconButton } from "../ui/IconButton";
import type { GroupNode, NoteNode } from "./elements";

/** React Flow hands a node its data a render late, which would send the caret to the end at each keystroke. */
function useTyped(saved: string, save: (text: string) => void) {
  const [[text, before], setState] = useState([saved, saved]);
  if (saved !== before) setState([saved, saved]);
  return {
    value: text,
    onChange: ({ target }: { target: { value: string } }) => {
      setState([target.value, before]);
      save(target.value);
    },
  };
}

export const NoteCard = memo(function NoteCard({ id, selected, data: { index, text } }: NodeProps<NoteNode>) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [isNew] = useState(selected && text === "");
  const typed = useTyped(text, (next) =>
    edit(
      (workflow) =>
        withNotes(workflow, (notes) =>
          notes.map((note, at) => (at === index ? { ...note, text: next } : note)),
        ),
      id,
    ),
  );
  useEffect(() => void (isNew && field.current?.focus({ preventScroll: true })), [isNew]);
  return (
    <div className="note">
      <GripHorizontal size={14} />
      <textarea
        ref={field}
        className="nodrag nowheel nokey"
        aria-label="Note"
        placeholder="Write a note"
        // For a browser that cannot size a field to its content, as older Firefox cannot.
        rows={noteLines(typed.value)}
        onMouseDown={(event) => {
          // Adding a note to the selection must leave the keys with the canvas, ready to copy or delete.
          if (addsToSelection(event) && document.activeElement !== field.current) event.preventDefault();
        }}
        {...typed}
      />
    </div>
  );
});

export const GroupFrame = memo(function GroupFrame({ id, data: { index, title } }: NodeProps<GroupNode>) {
  const typed = useTyped(title, (next) =>
    edit(
      (workflow) =>
        withGroups(workflow, (groups) =>
          groups.map((group, at) => (at === index ? { ...group, title: next } : group)),
        ),
      id,
    ),
  );
  return (
    <div className="frame">
      <div className="frame-bar">
        <GripHorizontal size={14} />
        <input className="nodrag nokey" aria-label="Group title" placeholder="Name this group" {...typed} />
        <IconButton
          icon={Ungroup}
          label="Ungroup"
          className="nodrag"
          onClick={() => edit((workflow) => withGroups(workflow, (groups) => groups.toSpliced(index, 1)))}
        />
      </div>
    </div>
  );
});
