import { getViewportForBounds, useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useAnalysis } from "../editor/analysis";
import { noteBoxes } from "../graph/annotations";
import { type Box, boundsOf, shiftIntoView } from "../graph/geometry";
import { currentScene } from "./scene";

const MARGIN = 28;
const SMALLEST_READABLE_ZOOM = 0.6;
const GLIDE = { duration: 180, interpolate: "linear" } as const;

/** Gives a function that brings nodes and notes into view, and leaves the view alone if they are in it already. */
export function useReveal() {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  const { portsOf } = useAnalysis();

  return (ids: string[], scene = currentScene(portsOf)) => {
    const boxes = new Map([...scene.boxes, ...noteBoxes(scene.workflow)]);
    const wanted = ids.flatMap((id) => boxes.get(id) ?? []);
    if (wanted.length === 0) return;
    const { width, height } = viewportStore.getState();
    const { x, y, zoom } = flow.getViewport();
    const shiftFor = (box: Box) => ({
      x: shiftIntoView(box.x * zoom + x - MARGIN, box.width * zoom, width - 2 * MARGIN),
      y: shiftIntoView(box.y * zoom + y - MARGIN, box.height * zoom, height - 2 * MARGIN),
    });
    const shift = shiftFor(boundsOf(wanted));
    if (shift.x === 0 && shift.y === 0) return;

    const whole = getViewportForBounds(
      boundsOf([...boxes.values()]),
      width,
      height,
      0,
      zoom,
      `${MARGIN + 8}px`,
    );
    const panned = { x: x + shift.x, y: y + shift.y, zoom };
    void flow.setViewport(whole.zoom >= SMALLEST_READABLE_ZOOM ? whole : panned, GLIDE);
  };
}
