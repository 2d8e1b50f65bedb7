import "@xyflow/react/base.css";
import "./canvas.css";
import "./card.css";
import { Background, type OnDelete, ReactFlow, SelectionMode, useReactFlow } from "@xyflow/react";
import { Upload } from "lucide-react";
import { type DragEvent, useState } from "react";
import { useAnalysis } from "../editor/analysis";
import { focusCanvas, itemAt } from "../editor/focus";
import { addsToSelection, selectedItems, selectNodes } from "../editor/selection";
import { FIT } from "../editor/useCommands";
import { chooseFiles } from "../files/chooseFiles";
import { FileDrop } from "../files/FileDrop";
import { noteId, withNotes } from "../graph/annotations";
import { removeAndHeal } from "../graph/splice";
import { edit } from "../graph/store";
import { disconnect, wireId } from "../graph/wires";
import { NODE_DRAG_TYPE } from "../palette/Palette";
import { EmptyState } from "../ui/EmptyState";
import { GroupFrame, NoteCard } from "./Annotations";
import { CanvasTools } from "./CanvasTools";
import type { CanvasNode } from "./elements";
import { NodeCard } from "./NodeCard";
import { QuickAdd } from "./QuickAdd";
import { useAddNodes } from "./useAddNodes";
import { useClipboard } from "./useClipboard";
import { useElements } from "./useElements";
import { useKeptFocus } from "./useKeptFocus";
import { useReveal } from "./useReveal";
import { useWireDrops } from "./useWireDrops";
import { useWiring } from "./useWiring";
import { WireLine } from "./WireLine";

const NODE_TYPES = { card: NodeCard, note: NoteCard, frame: GroupFrame };
const EDGE_TYPES = { wire: WireLine };
const MULTI_SELECT_KEYS = ["Shift", "Control", "Meta"];
// One element for good, so that dragging does not draw the tools again.
const TOOLS = <CanvasTools />;

/** A click on one of several selected nodes narrows the selection to it. One on a group's bar selects all that it holds. */
function onNodeClick(event: React.MouseEvent, node: CanvasNode) {
  const ids = node.type === "frame" ? node.data.members : [node.id];
  if (!addsToSelection(event)) selectNodes(ids);
  else if (node.type === "frame") selectNodes([...new Set([...selectedItems(), ...ids])]);
}

export function Canvas() {
  const flow = useReactFlow();
  const elements = useElements();
  const wiring = useWiring();
  const { aim, take, ...dragging } = useWireDrops();
  const { infoOf, portsOf, counting } = useAnalysis();
  const { addNode, addOnWires, addFiles } = useAddNodes();
  const reveal = useReveal();
  useClipboard();
  useKeptFocus();
  const isEmpty = elements.nodes.length === 0;
  // On an empty canvas React Flow would hold the fit back, and spring it on the first node added.
  const [fitAtStart] = useState(!isEmpty);

  const pointOf = (event: { clientX: number; clientY: number }) =>
    flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });

  const onDelete: OnDelete = ({ nodes, edges }) => {
    const ids = nodes.map(({ id }) => id);
    // The wires of a deleted node are still needed, to see what to join up.
    const cut = edges
      .filter(({ source, target }) => !ids.includes(source) && !ids.includes(target))
      .map(({ id }) => id);
    edit((workflow) => {
      const rest = withNotes(workflow, (notes) => notes.filter((_, index) => !ids.includes(noteId(index))));
      return removeAndHeal(
        disconnect(rest, (wire) => cut.includes(wireId(wire)), portsOf),
        ids,
        portsOf,
      );
    });
    selectNodes([]);
  };

  const onDragOver = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes(NODE_DRAG_TYPE)) return;
    event.preventDefault();
    aim(event);
  };

  const onDrop = (event: DragEvent) => {
    const [info, wire] = [infoOf(event.dataTransfer.getData(NODE_DRAG_TYPE)), take()];
    if (!info) return;
    // The drag left the focus in the palette, where Enter would add a second node.
    focusCanvas();
    if (wire && info.inputs.length > 0 && info.outputs.length > 0) addOnWires({ info }, [wire]);
    else addNode(info, pointOf(event));
  };

  return (
    <section
      className="canvas"
      aria-label="Canvas"
      data-counting={counting}
      tabIndex={-1}
      onKeyUp={({ key, target }) => {
        const id = itemAt(target);
        if (id && (key === "Tab" || key === "F6")) reveal([id]);
      }}
    >
      <ReactFlow
        {...elements}
        {...wiring}
        {...dragging}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onDelete={onDelete}
        onDrop={onDrop}
        onDragOver={onDragOver}
        onDragLeave={() => aim()}
        onNodeClick={onNodeClick}
        // Delete is one of the editor's own shortcuts, which know when a dialog is open.
        deleteKeyCode={null}
        // It would break into the glide to a new node.
        autoPanOnNodeFocus={false}
        multiSelectionKeyCode={MULTI_SELECT_KEYS}
        selectionMode={SelectionMode.Partial}
        connectionRadius={24}
        nodeDragThreshold={3}
        zoomOnDoubleClick={false}
        elevateEdgesOnSelect={false}
        minZoom={0.08}
        maxZoom={1.75}
        fitView={fitAtStart}
        fitViewOptions={FIT}
      >
        <Background gap={20} size={1.3} />
        {TOOLS}
      </ReactFlow>
      <QuickAdd />
      {isEmpty && (
        <EmptyState icon={Upload} title="Drop data files here">
          <p>Each file becomes a Source. Or add any node from the list on the left.</p>
          <button
            type="button"
            className="button"
            onClick={async () => addFiles(await chooseFiles({ multiple: true }))}
          >
            Choose files
          </button>
        </EmptyState>
      )}
      <FileDrop
        hint="Drop to add a Source for each file"
        onDrop={(files, event) => {
          const onCanvas = event.target instanceof Element && event.target.closest(".canvas");
          void addFiles(files, onCanvas && !isEmpty ? pointOf(event) : undefined);
        }}
      />
    </section>
  );
}
