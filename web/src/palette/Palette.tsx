import "./palette.css";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import type { NodeInfo } from "../api/types";
import { useAddNodes } from "../canvas/useAddNodes";
import { useAnalysis } from "../editor/analysis";
import { focusCanvas } from "../editor/focus";
import { NodeIcon } from "../ui/NodeIcon";
import { matching } from "./search";

/** The drag data that carries a node's type to the canvas. */
export const NODE_DRAG_TYPE = "application/x-rowloom-node";

export function Palette() {
  const { catalogue, toneOf } = useAnalysis();
  const { addNode } = useAddNodes();
  const [search, setSearch] = useState("");
  const categories = [...new Set(catalogue.map((info) => info.category))];

  const item = (info: NodeInfo) => (
    <Command.Item
      key={info.type}
      value={info.type}
      title={info.summary}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(NODE_DRAG_TYPE, info.type)}
      onSelect={() => {
        // The new node takes a focus that nothing else holds.
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        addNode(info);
        setSearch("");
      }}
    >
      <NodeIcon type={info.type} tone={toneOf(info.type)} />
      <span className="truncate">{info.title}</span>
    </Command.Item>
  );

  return (
    <Command
      className="palette"
      label="Search nodes"
      shouldFilter={false}
      vimBindings={false}
      loop
      // Ctrl+Enter runs the workflow, and must not add a node as well.
      onKeyDown={(event) =>
        event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.preventDefault()
      }
    >
      <div className="palette-search">
        <Search size={14} />
        <Command.Input
          placeholder="Add a node"
          value={search}
          onValueChange={setSearch}
          onKeyDown={(event) => event.key === "Escape" && (search ? setSearch("") : focusCanvas())}
        />
        <kbd>/</kbd>
      </div>
      <Command.List label="Nodes">
        <Command.Empty>No node matches.</Command.Empty>
        {search
          ? matching(catalogue, search).map(item)
          : categories.map((category) => (
              <Command.Group key={category} heading={category}>
                {catalogue.filter((info) => info.category === category).map(item)}
              </Command.Group>
            ))}
      </Command.List>
    </Command>
  );
}
