import type { Editor } from "./editor";
import { csv, source } from "./fixtures";
import type { Server } from "./server";

const SALES = csv(
  "region,rep,day,amount,unit price",
  "East,O'Neil,2026-02-27,10,1.50",
  "West,Ada,2026-03-01,25,2.00",
  "East,Ada,2026-03-04,40,0.25",
  "West,Bo,2026-03-09,5,4.00",
);

/** Opens a workflow in which a small table of sales feeds one node, `step`, and selects that node. */
export async function openStep(
  { editor, server }: { editor: Editor; server: Server },
  type: string,
  config?: object,
) {
  server.write("sales.csv", SALES);
  server.writeWorkflow("sales", {
    parameters: { least: "20" },
    nodes: [source("sales"), { id: "step", type, config }],
    edges: [{ from: "sales", to: "step" }],
  });
  await editor.open("sales");
  await editor.select("step");
  return {
    async savedConfig() {
      await editor.save();
      return server.readWorkflow("sales").nodes[1].config;
    },
  };
}
