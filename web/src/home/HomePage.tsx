import "./home.css";
import { useQuery } from "@tanstack/react-query";
import { BookOpen, ChevronRight, FileInput, Plus, Upload } from "lucide-react";
import { useEffect } from "react";
import { workflowsQuery, workspaceQuery } from "../api/queries";
import type { WorkflowEntry, Workspace } from "../api/types";
import { ConnectionBanner } from "../app/ConnectionBanner";
import { FailurePage } from "../app/FailurePage";
import { NEW_NAME as newName, newWorkflowUrl, workflowUrl } from "../app/routes";
import { ConnectionsButton } from "../connections/ConnectionsDialog";
import { DraftList } from "../drafts/DraftList";
import { catchUpWithBin } from "../drafts/moves";
import { refreshDrafts, useDrafts } from "../drafts/useDrafts";
import { chooseFiles } from "../files/chooseFiles";
import { FileDrop } from "../files/FileDrop";
import { uploadFiles } from "../files/upload";
import { workflowIn } from "../graph/fragment";
import { singleClick } from "../ui/clicks";
import { formatAge } from "../ui/format";
import { Logo } from "../ui/Logo";
import { importWorkflow, openExample, restoreWorkflow } from "./actions";
import { OtherRuns } from "./RunsUnderWay";
import { Troubles } from "./Troubles";
import { WorkflowLine } from "./WorkflowLine";

const LARGEST_WORKFLOW = 32_000_000;
const FIRST_STEPS = [
  ["Bring your files", "Each one becomes a Source, with every value kept exactly as it is."],
  ["Wire up the steps", "Stack, join and tidy. Click any node to see its rows straight away."],
  ["Run it again next month", "Save the workflow, then run it here or from the command line."],
];

export function HomePage() {
  const { data: workflows, error } = useQuery({ ...workflowsQuery, refetchInterval: 5000 });
  const { data: workspace } = useQuery(workspaceQuery);
  if (!workflows || !workspace)
    return error && <FailurePage title="Could not list the workflows" error={error} />;
  return <Home workflows={workflows} workspace={workspace} />;
}

function Home({ workflows, workspace }: { workflows: WorkflowEntry[]; workspace: Workspace }) {
  const { folder, examples, bin } = workspace;
  const drafts = useDrafts(folder);
  useEffect(() => {
    const names = workflows.map(({ name }) => name);
    catchUpWithBin(workspace, names);
    refreshDrafts();
  }, [workspace, workflows]);

  /** A workflow among the files is imported, and the rest start a new one. */
  async function takeFiles(files: File[]) {
    const data: File[] = [];
    for (const file of files) {
      const mayBeOne = /\.json$/i.test(file.name) && file.size < LARGEST_WORKFLOW;
      const workflow = mayBeOne ? workflowIn(await file.text()) : undefined;
      if (workflow) await importWorkflow(file.name, workflow);
      else data.push(file);
    }
    const paths = await uploadFiles(data);
    if (paths.length > 0) location.assign(workflowUrl(newName, paths));
  }
  const choose = async () => takeFiles(await chooseFiles({ multiple: true }));

  return (
    <>
      <ConnectionBanner />
      <main className="home">
        <header>
          <Logo size={30} />
          <h1>Rowloom</h1>
          <ConnectionsButton />
          <button type="button" className="quiet-button" onClick={choose}>
            <FileInput size={14} /> Import
          </button>
          <button
            type="button"
            className="button primary"
            onClick={() => location.assign(newWorkflowUrl(newName))}
          >
            <Plus size={15} /> New workflow
          </button>
        </header>

        {workflows.map(
          ({ name, schedule }) =>
            schedule?.troubles.latest && <Troubles key={name} name={name} schedule={schedule} />,
        )}

        <button type="button" className="home-drop" onClick={choose}>
          <span className="empty-state-icon">
            <Upload size={20} />
          </span>
          <strong>Drop data files to start a workflow</strong>
          <span>or click to choose them. They are copied into your workspace folder.</span>
        </button>

        <OtherRuns workflows={workflows} />
        <DraftList folder={folder} drafts={drafts} />

        {workflows.length + drafts.length === 0 && (
          <ol className="home-steps">
            {FIRST_STEPS.map(([title, text]) => (
              <li key={title}>
                <strong>{title}</strong>
                <p>{text}</p>
              </li>
            ))}
          </ol>
        )}
        {workflows.length > 0 && (
          <section>
            <h2 className="section-title">Workflows</h2>
            <ul className="home-list">
              {workflows.map((entry) => (
                <WorkflowLine key={entry.name} entry={entry} folder={folder} />
              ))}
            </ul>
          </section>
        )}

        <section>
          <h2 className="section-title">Examples</h2>
          <div className="home-examples">
            {examples.map(({ name, title }) => (
              <button key={name} type="button" onClick={singleClick(() => openExample(name))}>
                <BookOpen size={15} /> {title}
              </button>
            ))}
          </div>
        </section>

        {bin.length > 0 && (
          <details className="more-settings">
            <summary>
              <ChevronRight size={14} /> Bin
            </summary>
            <ul className="home-list home-bin">
              {bin.map(({ id, name, deleted }) => (
                <li key={id}>
                  <strong className="truncate">{name}</strong>
                  <span className="help">Deleted {formatAge(deleted)}</span>
                  <button
                    type="button"
                    className="link"
                    aria-label={`Restore ${name}`}
                    onClick={singleClick(() => restoreWorkflow({ id, name }))}
                  >
                    Restore
                  </button>
                </li>
              ))}
            </ul>
          </details>
        )}
      </main>
      <FileDrop hint="Drop to start a new workflow" onDrop={takeFiles} />
    </>
  );
}
