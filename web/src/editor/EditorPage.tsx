import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { catalogueQuery, queryClient, workspaceQuery } from "../api/queries";
import { ConnectionBanner } from "../app/ConnectionBanner";
import { FailurePage } from "../app/FailurePage";
import { MissingPage } from "../app/MissingPage";
import type { EditorRoute } from "../app/routes";
import { Canvas } from "../canvas/Canvas";
import { addSources } from "../canvas/scene";
import { DraftBanner } from "../drafts/DraftBanner";
import { DataPane } from "../grid/DataPane";
import { Inspector } from "../inspector/Inspector";
import { Palette } from "../palette/Palette";
import { RenameDialog } from "../rename/RenameDialog";
import { RunCard } from "../run/RunCard";
import { AnalysisProvider, portsFrom } from "./analysis";
import { ConflictDialog } from "./ConflictDialog";
import { useDocument } from "./document";
import { HelpSheet } from "./HelpSheet";
import { openDocument } from "./opening";
import { Toolbar } from "./Toolbar";
import { useLeaveGuard, useShortcuts } from "./useShortcuts";

async function open(route: EditorRoute) {
  const [catalogue, { folder }] = await Promise.all([
    queryClient.fetchQuery(catalogueQuery),
    queryClient.fetchQuery(workspaceQuery),
  ]);
  const isFound = await openDocument(folder, route);
  if (isFound) addSources(route.sources, catalogue, portsFrom(useDocument.getState().saved, catalogue));
  return { catalogue, folder, isFound };
}

export function EditorPage({ route }: { route: EditorRoute }) {
  const { name } = route;
  const { data: opened, error } = useQuery({
    queryKey: ["open", name],
    queryFn: () => open(route),
    // Opening again would throw away the edits made since.
    staleTime: "static",
    refetchOnWindowFocus: false,
  });
  if (!opened) return error && <FailurePage title={`Could not open ${name}.json`} error={error} />;
  if (!opened.isFound) return <MissingPage title={`There is no workflow “${name}”`} name={name} />;
  return (
    <AnalysisProvider catalogue={opened.catalogue}>
      <ReactFlowProvider>
        <Editor folder={opened.folder} />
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

function Editor({ folder }: { folder: string }) {
  const columns = useDefaultLayout({ id: "editor-columns", onlySaveAfterUserInteractions: true });
  const rows = useDefaultLayout({ id: "editor-rows", onlySaveAfterUserInteractions: true });

  return (
    <div className="editor">
      <Toolbar />
      <ConnectionBanner />
      <DraftBanner folder={folder} />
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
