import type { NodeInfo, Point } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useSelection, viewedPort } from "../editor/selection";
import { uploadFiles } from "../files/upload";
import { settingWithWidget } from "../forms/schema";
import type { End, PortsOf } from "../graph/wires";
import { addNodes, addSources, currentScene } from "./scene";
import { useReveal } from "./useReveal";

/** An output of each selected node, from the top down so that the new wires do not cross. */
function selectedOutputs(portsOf: PortsOf): End[] {
  const selection = useSelection.getState();
  return [...currentScene(portsOf).boxes]
    .filter(([node]) => selection.nodes.includes(node))
    .sort(([, a], [, b]) => a.y - b.y)
    .flatMap(([node]) => {
      const port = viewedPort(selection, node, portsOf(node).outputs);
      return port === undefined ? [] : [{ node, port }];
    });
}

export function useAddNodes() {
  const { catalogue, portsOf } = useAnalysis();
  const reveal = useReveal();

  return {
    /** A node dropped at a point is left unwired. Any other is wired to the selection. */
    addNode(info: NodeInfo, at?: Point) {
      const outputs = at ? [] : selectedOutputs(portsOf);
      // With one input and several candidates, any choice would be a guess.
      const takesOne = info.inputs.length === 1 && !settingWithWidget(info, "table-names");
      const feeds = takesOne && outputs.length > 1 ? [] : outputs;
      const { ids, scene } = addNodes([{ info, feeds, at }], portsOf);
      reveal(ids, scene);
    },

    async addFiles(files: File[], at?: Point) {
      const { ids, scene } = addSources(await uploadFiles(files), catalogue, portsOf, at);
      reveal(ids, scene);
    },
  };
}
