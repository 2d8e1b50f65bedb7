import type { Connection, Edge, OnConnectEnd } from "@xyflow/react";
import { toast } from "sonner";
import { useAnalysis } from "../editor/analysis";
import { currentWorkflow, edit } from "../graph/store";
import { connect, type End, type Refusal, refusalOf, type Wire } from "../graph/wires";

const REFUSALS: Record<Refusal, string> = {
  cycle: "That wire would make a loop. Rows can only flow one way.",
  occupied: "That input already has a wire. Delete it first, or use another input.",
};

function wireFrom({ source, sourceHandle, target, targetHandle }: Connection | Edge): Wire {
  return { from: { node: source, port: sourceHandle ?? "" }, to: { node: target, port: targetHandle ?? "" } };
}

function nodeUnder(event: MouseEvent | TouchEvent): string | undefined {
  const point = "changedTouches" in event ? event.changedTouches[0] : event;
  const element = point && document.elementFromPoint(point.clientX, point.clientY);
  return element?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
}

/** React Flow's handlers for drawing wires. */
export function useWiring() {
  const { portsOf } = useAnalysis();
  const refusal = (wire: Wire) => refusalOf(currentWorkflow(), wire, portsOf);
  const add = (wire: Wire) => edit((workflow) => connect(workflow, wire, portsOf));

  /** A wire let go over a card, not a handle, takes the first port that will have it. A refusal is explained. */
  const onConnectEnd: OnConnectEnd = (event, { isValid, fromHandle, toHandle }) => {
    if (isValid || !fromHandle) return;
    const aimed = toHandle && toHandle.type !== fromHandle.type ? toHandle : undefined;
    const node = aimed?.nodeId ?? nodeUnder(event);
    if (node === undefined || (!aimed && node === fromHandle.nodeId)) return;

    const start: End = { node: fromHandle.nodeId, port: fromHandle.id ?? "" };
    const forwards = fromHandle.type === "source";
    const ports = aimed?.id ? [aimed.id] : portsOf(node)[forwards ? "inputs" : "outputs"];
    const wires = ports.map((port) =>
      forwards ? { from: start, to: { node, port } } : { from: { node, port }, to: start },
    );
    const accepted = wires.find((wire) => !refusal(wire));
    const reason = wires[0] && refusal(wires[0]);
    if (accepted) add(accepted);
    else if (reason) toast.info(REFUSALS[reason], { id: "refused-wire" });
  };

  return {
    isValidConnection: (connection: Connection | Edge) => !refusal(wireFrom(connection)),
    onConnect: (connection: Connection) => add(wireFrom(connection)),
    onConnectEnd,
  };
}
