import { lazy, Suspense, useMemo, useState } from "react";
import { useAnalysis } from "../editor/analysis";
import { type FormProps, SchemaForm } from "../forms/SchemaForm";
import { asText, asTexts } from "../forms/schema";
import { setSetting } from "../graph/edits";
import { unlessEmpty } from "../graph/records";
import { edit } from "../graph/store";
import { NoticeList } from "../notices/NoticeList";
import { WorkDialog } from "../ui/WorkDialog";
import type { Cell, Sheet } from "./sheet";

const SheetEditor = lazy(() => import("./SheetEditor"));

const isOwn = (setting?: string) => setting === "columns" || setting === "rows";

export function TableForm({ node, settings, notices }: FormProps) {
  const { id, config } = node;
  const { titleOf } = useAnalysis();
  const [expanded, setExpanded] = useState(false);
  const sheet = useMemo(
    (): Sheet => ({
      columns: asTexts(config?.columns),
      rows: Array.isArray(config?.rows) ? config.rows.map((row) => [row].flat().map(asText)) : [],
    }),
    [config],
  );

  function commit({ columns, rows }: Sheet, typedIn?: Cell) {
    edit(
      (workflow) =>
        setSetting(setSetting(workflow, id, "columns", unlessEmpty(columns)), id, "rows", unlessEmpty(rows)),
      typedIn && `${id} cell ${typedIn.row} ${typedIn.column}`,
    );
  }

  return (
    <>
      <div className="field">
        <Suspense>
          <SheetEditor sheet={sheet} onChange={commit} onExpand={() => setExpanded(true)} />
          {expanded && (
            <WorkDialog title={titleOf(node)} tall editsWorkflow onClose={() => setExpanded(false)}>
              <SheetEditor sheet={sheet} onChange={commit} />
            </WorkDialog>
          )}
        </Suspense>
        <p className="help">
          Type in the cells, or paste a range from a spreadsheet. In an empty table, its first row becomes the
          header.
        </p>
        <NoticeList notices={notices.filter(({ setting }) => isOwn(setting))} />
      </div>
      <SchemaForm node={node} settings={settings.filter(({ name }) => !isOwn(name))} notices={notices} />
    </>
  );
}
