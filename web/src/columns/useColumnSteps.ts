import type { Namesake, Workflow } from "../api/types";
import { currentScene } from "../canvas/scene";
import { useAddNodes } from "../canvas/useAddNodes";
import { useAnalysis } from "../editor/analysis";
import { BLANK } from "../filter/condition";
import { asObjects } from "../forms/schema";
import { spellName } from "../formula/quoting";
import { setSetting } from "../graph/edits";
import { insertNode, type Scene } from "../graph/insert";
import { spliceIn, wiresOf } from "../graph/splice";
import { currentWorkflow, edit } from "../graph/store";
import type { End } from "../graph/wires";
import { renaming } from "../rename/follow";
import { type Entry, entriesFrom, rowsFrom } from "./columnRows";

const MANAGE = "manage_columns";

/** What to do to each column, by the name that it has now. */
type Changes = Map<string, Partial<Entry>>;

function entriesWith(entries: Entry[], input: string[], dropOthers: boolean, changes: Changes): Entry[] {
  const rows = rowsFrom(entries, input, dropOthers).map((row) => {
    const { name, rename, drop } = row.entry;
    return drop ? row : { ...row, entry: { ...row.entry, ...changes.get(rename ?? name) } };
  });
  return entriesFrom(rows, input, dropOthers);
}

/** Things done to a column from elsewhere than a node's settings. Each becomes an ordinary node. */
export function useColumnSteps() {
  const { infoOf, portsOf, inputColumns } = useAnalysis();
  const { addOnWires, addAfter } = useAddNodes();
  const leaving = (at: End) =>
    wiresOf(currentWorkflow(), portsOf).filter(({ from }) => from.node === at.node && from.port === at.port);

  /** A Manage Columns takes more changes itself, rather than get another after it. */
  function withinManage(workflow: Workflow, at: End, changes: Changes): Workflow | undefined {
    const node = workflow.nodes.find(({ id }) => id === at.node);
    const input = inputColumns(at.node, "in")?.map((column) => column.name);
    if (node?.type !== MANAGE || node.bypass || !input) return undefined;
    if (Object.keys(node.types ?? {}).some((name) => changes.get(name)?.drop)) return undefined;
    const entries = asObjects(node.config?.columns) as unknown as Entry[];
    return setSetting(
      workflow,
      at.node,
      "columns",
      entriesWith(entries, input, node.config?.others === "drop", changes),
    );
  }

  /** Adds a node that takes over whatever the port led to. An Output has no port, so it goes before that. */
  function step(at: End, type: string, config: Record<string, unknown>): string | undefined {
    const info = infoOf(type);
    const isOutput = portsOf(at.node).outputs.length === 0;
    const wires = isOutput
      ? wiresOf(currentWorkflow(), portsOf).filter(({ to }) => to.node === at.node)
      : leaving(at);
    return info && (wires.length > 0 ? addOnWires({ info, config }, wires) : addAfter({ info, config }, at));
  }

  function manage(at: End, names: string[], changes: Changes) {
    const changed = withinManage(currentWorkflow(), at, changes);
    if (changed) edit(() => changed);
    else step(at, MANAGE, { columns: entriesWith([], names, false, changes) });
  }

  return {
    drop: (at: End, names: string[], name: string) => manage(at, names, new Map([[name, { drop: true }]])),
    filter: (at: End, name: string) => step(at, "filter", { condition: `${spellName(name)} = ${BLANK}` }),
    keep: (at: End, condition: string) => step(at, "filter", { condition }),
    sort: (at: End, by: object[]) => step(at, "sort", { by }),
    split: (at: End, name: string) => step(at, "split", { column: name, into: [`${name}_1`, `${name}_2`] }),

    rename: (at: End, names: string[], name: string, rename: string) =>
      renaming(() => manage(at, names, new Map([[name, { rename }]]))),

    /** Renames columns on their way into some inputs, and on no other wire. */
    withInputsRenamed(workflow: Workflow, renames: Namesake[]): Workflow {
      const info = infoOf(MANAGE);
      let scene: Scene = { ...currentScene(portsOf), workflow };
      const wires = wiresOf(workflow, portsOf);
      for (const wire of wires) {
        const here = renames.filter(({ node, port }) => node === wire.to.node && port === wire.to.port);
        if (here.length === 0 || !info) continue;
        const changes = new Map(here.map(({ from, to }) => [from, { rename: to }]));
        const isOnlyWire = wires.every((other) => other === wire || other.from.node !== wire.from.node);
        const changed = isOnlyWire && withinManage(scene.workflow, wire.from, changes);
        if (changed) scene = { ...scene, workflow: changed };
        else {
          const config = { columns: entriesWith([], [...changes.keys()], false, changes) };
          const inserted = insertNode(scene, { info, config, inLineWith: wire.from.node });
          scene = spliceIn(inserted, inserted.id, [wire]);
        }
      }
      return scene.workflow;
    },
  };
}
