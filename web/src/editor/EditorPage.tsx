import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { catalogueQuery, queryClient } from "../api/queries";
import { ConnectionBanner } from "../app/ConnectionBanner";
import { FailurePage } from "../app/FailurePage";
import { Canvas } from "../canvas/Canvas";
import { addSources } from "../canvas/scene";
import { DataPane } from "../grid/DataPane";
import { Inspector } from "../inspector/Inspector";
import { Palette } from "../palette/Palette";
import { RenameDialog } from "../rename/RenameDialog";
import { RunCard } from "../run/RunCard";
import { AnalysisProvider, portsFrom } from "./analysis";
import { ConflictDialog } from "./ConflictDialog";
import { openDocument, useDocument } from "./document";
import { HelpSheet } from "./HelpSheet";
import { Toolbar } from "./Toolbar";
import { useLeaveGuard, useShortcuts } from "./useShortcuts";

async function open(name: string, sources: string[]) {
  await openDocument(name);
  const catalogue = await queryClient.fetchQuery(catalogueQuery);
  addSources(sources, catalogue, portsFrom(useDocument.getState().saved, catalogue));
  return catalogue;
}

export function EditorPage({ name, sources }: { name: string; sources: string[] }) {
  const { data: catalogue, error } = useQuery({
    queryKey: ["open", name],
    queryFn: () => open(name, sources),
    // Opening again would throw away the edits made since.
    staleTime: "static",
    refetchOnWindowFocus: false,
  });
  if (!catalogue) return error && <FailurePage title={`Could not open ${name}.json`} error={error} />;
  return (
    <AnalysisProvider catalogue={catalogue}>
      <ReactFlowProvider>
        <Editor />
      </ReactFlowProvider>
    </AnalysisProvider>
  );
}

/** Apart from the editor, so that what these listen to does not draw it all again. */
function Listeners() {
  useShortcuts();
  useLeaveGuard();
  return null;
}

function Editor() {
  const columns = useDefaultLayout({ id: "editor-columns", onlySaveAfterUserInteractions: true });
  const rows = useDefaultLayout({ id: "editor-rows", onlySaveAfterUserInteractions: true });

  return (
    <div className="editor">
      <Toolbar />
      <ConnectionBanner />
      <main>
        <Palette />
        <Group defaultLayout={columns.defaultLayout} onLayoutChanged={columns.onLayoutChanged}>
          <Panel id="work" minSize={420}>
            <Group
              orientation="vertical"
              defaultLayout={rows.defaultLayout}
              onLayoutChanged={rows.onLayoutChanged}
            >
              <Panel id="canvas" minSize={140} className="editor-stage">
                <Canvas />
              </Panel>
              <Separator className="splitter" aria-label="Resize the rows" />
              <Panel id="rows" defaultSize="42%" minSize={120}>
                <DataPane />
              </Panel>
            </Group>
          </Panel>
          <Separator className="splitter" aria-label="Resize the settings" />
          <Panel
            id="settings"
            className="editor-side"
            defaultSize={336}
            minSize={300}
            maxSize={640}
            groupResizeBehavior="preserve-pixel-size"
          >
            <Inspector />
            <RunCard />
          </Panel>
        </Group>
      </main>
      <ConflictDialog />
      <RenameDialog />
      <HelpSheet />
      <Listeners />
    </div>
  );
}
