import { toast } from "sonner";
import type { NodeInfo, Point } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { selectNodes, useSelection, viewedPort } from "../editor/selection";
import { type Stored, storeFiles } from "../files/upload";
import { settingWithWidget } from "../forms/schema";
import { CARD } from "../graph/geometry";
import { type Insertion, insertNode, type Scene } from "../graph/insert";
import { spliceIn } from "../graph/splice";
import { currentWorkflow, edit } from "../graph/store";
import { connect, type End, type PortsOf, type Wire } from "../graph/wires";
import { plural } from "../ui/format";
import { type Added, addSources, currentScene, insertChain } from "./scene";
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

/** Says what became of the selected nodes that one new node had no inputs for. */
function tellOfOverflow({ title }: NodeInfo, feeds: End[], { ids, scene }: Added) {
  const room = scene.portsOf(ids[0] ?? "").inputs.length;
  if (room === 0 || feeds.length <= room) return;
  const limit = `${title} takes ${plural(room, "input")}`;
  if (ids.length > 1) toast.info(`${limit}, so ${ids.length} in a row take all ${feeds.length}, in order.`);
  else toast.warning(`${limit}, so only the top ${room} of the ${feeds.length} selected nodes are wired.`);
}

export function useAddNodes() {
  const { catalogue, portsOf } = useAnalysis();
  const reveal = useReveal();

  function commit(scene: Scene, id: string): string {
    edit(() => scene.workflow);
    selectNodes([id]);
    reveal([id], scene);
    return id;
  }

  return {
    /** Adds a node at the loose end of a wire, with its port where the wire was let go. */
    addWired(info: NodeInfo, end: Point, { from, into }: { from?: End; into?: End }) {
      const at = { x: end.x + (from ? CARD.width : -CARD.width) / 2, y: end.y - CARD.header / 2 + 4 };
      const scene = insertNode(currentScene(portsOf), { info, at, feeds: from && [from] });
      const wire = into && { from: { node: scene.id, port: info.outputs[0] ?? "" }, to: into };
      commit(wire ? { ...scene, workflow: connect(scene.workflow, wire, scene.portsOf) } : scene, scene.id);
    },

    addAfter(insertion: Insertion, from: End): string {
      const scene = insertNode(currentScene(portsOf), { ...insertion, feeds: [from] });
      return commit(scene, scene.id);
    },

    /** The wires all leave one port. */
    addOnWires(insertion: Insertion, wires: Wire[]): string {
      const scene = insertNode(currentScene(portsOf), { ...insertion, inLineWith: wires[0]?.from.node });
      return commit(spliceIn(scene, scene.id, wires), scene.id);
    },

    /** A node dropped at a point is left unwired. Any other is wired to the selection. */
    addNode(info: NodeInfo, at?: Point) {
      const outputs = at ? [] : selectedOutputs(portsOf);
      // With one input and several candidates, any choice would be a guess.
      const takesOne = info.inputs.length === 1 && !settingWithWidget(info, "table-names");
      const feeds = takesOne && outputs.length > 1 ? [] : outputs;
      const { ids, scene } = insertChain(currentScene(portsOf), { info, feeds, at });
      commit(scene, ids.at(-1) ?? "");
      tellOfOverflow(info, feeds, { ids, scene });
    },

    async addFiles(files: File[], at?: Point) {
      const stored = await storeFiles(files);
      const readersOf = ({ path, wasReplaced }: Stored) =>
        currentWorkflow().nodes.filter(
          (node) => wasReplaced && node.type === "source" && node.config?.path === path,
        );
      // A corrected file goes to the Source that has it already.
      const readers = stored.flatMap(readersOf).map(({ id }) => id);
      const paths = stored.filter((file) => readersOf(file).length === 0).map(({ path }) => path);
      const { ids, scene } = addSources(paths, catalogue, portsOf, at);
      if (readers.length > 0) selectNodes([...readers, ...ids]);
      reveal([...readers, ...ids], scene);
    },
  };
}
