import type { Point, Workflow } from "../api/types";
import { type Box, boundsOf } from "./geometry";
import { unlessEmpty, withKey } from "./records";

export type Note = NonNullable<Workflow["notes"]>[number];
type Group = NonNullable<Workflow["groups"]>[number];

export const NOTE_WIDTH = 200;
const NOTE_TEXT = { lineHeight: 19, lineLength: 26, leastHeight: 68, margins: 24 };
/** Above the cards there is room for the title and their icons, and below for a line about a problem. */
const FRAME = { side: 20, top: 52, bottom: 30 };

// No node's id has a colon, so these can share the canvas with them.
export const noteId = (index: number) => `note:${index}`;
export const isNoteId = (id: string) => id.startsWith("note:");
export const groupId = (index: number) => `group:${index}`;

export function withNotes(workflow: Workflow, change: (notes: Note[]) => Note[]): Workflow {
  return withKey(workflow, "notes", unlessEmpty(change(workflow.notes ?? [])));
}

/** A guess at how many lines a note's text takes, since only the browser knows where they break. */
export function noteLines(text: string): number {
  return text
    .split("\n")
    .reduce((sum, line) => sum + (Math.ceil(line.length / NOTE_TEXT.lineLength) || 1), 0);
}

function noteBox({ text, position }: Note): Box {
  const { lineHeight, leastHeight, margins } = NOTE_TEXT;
  return {
    ...position,
    width: NOTE_WIDTH,
    height: Math.max(leastHeight, margins + noteLines(text) * lineHeight),
  };
}

export function noteBoxes({ notes = [] }: Workflow): Map<string, Box> {
  return new Map(notes.map((note, index) => [noteId(index), noteBox(note)]));
}

/** The notes whose middle lies in a group's frame, which go where the group goes. */
export function notesWithin(workflow: Workflow, frame: Box): string[] {
  const holds = (x: number, y: number) =>
    x >= frame.x && x <= frame.x + frame.width && y >= frame.y && y <= frame.y + frame.height;
  return [...noteBoxes(workflow)]
    .filter(([, { x, y, width, height }]) => holds(x + width / 2, y + height / 2))
    .map(([id]) => id);
}

/** A group that is left with no nodes goes. */
export function withGroups(workflow: Workflow, change: (groups: Group[]) => Group[]): Workflow {
  return withKey(
    workflow,
    "groups",
    unlessEmpty(change(workflow.groups ?? []).filter(({ nodes }) => nodes.length > 0)),
  );
}

export function moveNotes(workflow: Workflow, positions: Map<string, Point>): Workflow {
  const moved = (note: Note, index: number) => {
    const { x, y } = positions.get(noteId(index)) ?? note.position;
    return { ...note, position: { x: Math.round(x), y: Math.round(y) } };
  };
  return withNotes(workflow, (notes) => notes.map(moved));
}

export function ungroup(workflow: Workflow, ids: string[]): Workflow {
  return withGroups(workflow, (groups) =>
    groups.map((group) => ({ ...group, nodes: group.nodes.filter((id) => !ids.includes(id)) })),
  );
}

/** A node is in at most one group. */
export function addGroup(workflow: Workflow, nodes: string[]): Workflow {
  return withGroups(ungroup(workflow, nodes), (groups) => [...groups, { title: "", nodes }]);
}

export function frameAround(boxes: Box[]): Box {
  const { x, y, width, height } = boundsOf(boxes);
  return {
    x: x - FRAME.side,
    y: y - FRAME.top,
    width: width + 2 * FRAME.side,
    height: height + FRAME.top + FRAME.bottom,
  };
}
