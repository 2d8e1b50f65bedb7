import { useReactFlow } from "@xyflow/react";
import type { Point } from "../api/types";
import { currentScene } from "../canvas/scene";
import { useFragments } from "../canvas/useClipboard";
import { addGroup, noteId, withNotes } from "../graph/annotations";
import { moveNodes, setBypass } from "../graph/edits";
import { fragmentOf, roomTakenBy } from "../graph/fragment";
import { boundsOf } from "../graph/geometry";
import { tidied } from "../graph/layout";
import { currentWorkflow, edit } from "../graph/store";
import { useAnalysis } from "./analysis";
import { itemsOf, selectedItems, selectedNodes, selectNodes, useSelection } from "./selection";

const NOTE_ROOM = { width: 210, height: 90 };
export const FIT = { maxZoom: 1, padding: { x: "20px", y: "36px" } } as const;

/** What can be done to the canvas, by button or by key. */
export function useCommands() {
  const flow = useReactFlow();
  const { portsOf } = useAnalysis();
  const addFragment = useFragments();
  const ids = () => selectedNodes().map(({ id }) => id);
  const fit = () => void flow.fitView({ ...FIT, duration: 180 });

  return {
    fit,
    selectAll: () => selectNodes(itemsOf(currentWorkflow())),
    group: () => edit((workflow) => addGroup(workflow, ids())),

    duplicate() {
      const scene = currentScene(portsOf);
      const fragment = fragmentOf(scene, selectedItems());
      const room = roomTakenBy(fragment, new Map([...scene.boxes].filter(([id]) => ids().includes(id))));
      if (room.length > 0) void addFragment(fragment, boundsOf(room));
    },

    remove() {
      const named = (all: string[]) => all.map((id) => ({ id }));
      void flow.deleteElements({
        nodes: named(selectedItems()),
        edges: named(useSelection.getState().wires),
      });
    },

    bypass() {
      const able = selectedNodes().filter(({ id }) => portsOf(id).inputs.length > 0);
      const on = able.some(({ bypass }) => !bypass);
      edit((workflow) => able.reduce((changed, { id }) => setBypass(changed, id, on), workflow));
    },

    addNote() {
      const { x, y, zoom } = flow.getViewport();
      const count = currentWorkflow().notes?.length ?? 0;
      const spots = Array.from({ length: 12 }, (_, index) => ({
        x: Math.round((24 - x) / zoom + (index % 4) * NOTE_ROOM.width),
        y: Math.round((20 - y) / zoom + Math.floor(index / 4) * NOTE_ROOM.height),
      }));
      const covered = (spot: Point) => flow.getIntersectingNodes({ ...spot, ...NOTE_ROOM }).length;
      const position = spots.reduce((best, spot) => (covered(spot) < covered(best) ? spot : best));
      edit((workflow) => withNotes(workflow, (notes) => [...notes, { text: "", position }]));
      selectNodes([noteId(count)]);
    },

    tidy() {
      edit((workflow) => moveNodes(workflow, tidied(workflow, portsOf)));
      // React Flow fits what it has drawn.
      requestAnimationFrame(fit);
    },
  };
}
