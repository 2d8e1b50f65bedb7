import { Database, Download, File, X } from "lucide-react";
import type { Notice, PastRun, Report } from "../api/types";
import { own } from "../graph/records";
import { NodeLink } from "../notices/NodeLink";
import { NoticeList } from "../notices/NoticeList";
import { plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { ENDINGS } from "./words";

interface Props {
  /** The workflow's, as the server knows its runs. */
  name: string;
  run: PastRun;
  detail: string;
  onDismiss?: () => void;
}

export function RunResult({ name, run, detail, onDismiss }: Props) {
  const { ending, report } = run;
  const { icon: Icon, title } = ENDINGS[ending];
  return (
    <>
      <header data-ending={ending}>
        <Icon size={16} />
        <h2>{title}</h2>
        <span className="truncate">{detail}</span>
        {onDismiss && <IconButton icon={X} label="Dismiss" onClick={onDismiss} />}
      </header>
      {(ending === "failed" || ending === "stopped") && (
        <p>Nothing was written. Earlier outputs are as they were.</p>
      )}
      {ending === "finished" && report.outputs.length === 0 && (
        <p>Nothing was written. Add an Output node to get a file.</p>
      )}
      {report.outputs.map((output) => (
        <WrittenOutput key={output.node} name={name} run={run} output={output} />
      ))}
      {ending !== "stopped" && <RunNotices notices={report.notices} />}
    </>
  );
}

export function RunNotices({ notices }: { notices: Notice[] }) {
  return (
    <NoticeList
      notices={notices.map(({ fixes, ...past }) => past)}
      actions={(notice) => <NodeLink id={notice.node} />}
    />
  );
}

/** A link only while the file is still the one that this run wrote. */
function WrittenOutput({
  name,
  run,
  output,
}: Pick<Props, "name" | "run"> & { output: Report["outputs"][number] }) {
  const { node, path, connection, rows } = output;
  const isIntact = connection ? undefined : own(run.intact, path);
  const Icon = connection ? Database : isIntact ? Download : File;
  const content = (
    <>
      <Icon size={14} />{" "}
      <strong className="truncate">{connection ? `${path} in ${connection}` : path}</strong>{" "}
      <span>{plural(rows, "row") + (isIntact === false ? " · changed since" : "")}</span>
    </>
  );
  if (!isIntact) return <p className="run-file">{content}</p>;
  const href = `/api/workflows/${[name, "runs", run.id, "outputs", node].map(encodeURIComponent).join("/")}`;
  return (
    <a className="run-file" href={href} title={`Download ${path}`} download>
      {content}
    </a>
  );
}
