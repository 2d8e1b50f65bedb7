import "../ledger/ledger.css";
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, useReactFlow } from "@xyflow/react";
import { X } from "lucide-react";
import { memo } from "react";
import { useWorkflow } from "../graph/store";
import { formatShortTotal, formatTotal } from "../ledger/totals";
import { useTracedPath } from "../trace/path";
import { formatCount, formatShortCount } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import type { WireEdge } from "./elements";
import { useAimedWire } from "./useWireDrops";

export const WireLine = memo(function WireLine(props: EdgeProps<WireEdge>) {
  const { id, selected, data } = props;
  const { deleteElements } = useReactFlow();
  const isAimedAt = useAimedWire((aimed) => aimed.id === id);
  const traced = useTracedPath(({ wires }) => wires && (wires.get(id) ?? 0));
  const namesTotals = useWorkflow(({ workflow }) => (workflow.totals?.length ?? 0) > 1);
  const look = isAimedAt || traced ? "wire-aimed" : traced === 0 ? "wire-idle" : undefined;
  const [path, x, y] = getBezierPath(props);
  return (
    <>
      <BaseEdge path={path} className={look} />
      <EdgeLabelRenderer>
        <div className="wire-label" data-wire={id} data-traced={traced} style={{ left: x, top: y }}>
          {selected ? (
            <IconButton
              icon={X}
              label="Delete wire"
              className="nopan"
              onClick={() => deleteElements({ edges: [{ id }] })}
            />
          ) : (
            data?.rows !== undefined && (
              <span className="count">
                {traced
                  ? `${formatShortCount(traced)} of ${formatShortCount(data.rows)}`
                  : formatCount(data.rows)}
                {Object.entries(data.totals ?? {}).map(([name, total]) => (
                  <small key={name} title={`${name}: ${formatTotal(total)}`}>
                    {" "}
                    {namesTotals ? <span className="total-name truncate">Σ {name} </span> : "Σ "}
                    {formatShortTotal(total)}
                  </small>
                ))}
              </span>
            )
          )}
        </div>
      </EdgeLabelRenderer>
    </>
  );
});
