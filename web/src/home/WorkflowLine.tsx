import "./runs.css";
import { CalendarOff, Copy, Download, Ellipsis, EyeOff, Pencil, Trash2, Workflow } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { LiveRun, WorkflowEntry } from "../api/types";
import { workflowUrl } from "../app/routes";
import { messageOf } from "../notices/messageOf";
import { useLiveRuns } from "../run/activity";
import { setSchedule, setWatch } from "../run/orders";
import { formatAge, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Menu } from "../ui/Menu";
import { RenameInput } from "../ui/RenameInput";
import { deleteWorkflow, duplicateWorkflow, exportWorkflow, renameWorkflow } from "./actions";
import { RunUnderWay } from "./RunsUnderWay";

interface Props {
  entry: WorkflowEntry;
  folder: string;
}

const stillOn = (error: unknown) => toast.error("Not switched off", { description: messageOf(error) });

export function WorkflowLine({ entry, folder }: Props) {
  const { name, title, nodes, modified, fault, watching, watch_fault, schedule } = entry;
  const [isRenaming, setRenaming] = useState(false);
  const run = useLiveRuns().find((each) => each.name === name);
  const switches = [
    schedule && {
      label: "Switch off its schedule",
      icon: CalendarOff,
      run: () => setSchedule(name).catch(stillOn),
    },
    watching && { label: "Switch off Watch", icon: EyeOff, run: () => setWatch(name).catch(stillOn) },
  ].filter((item) => typeof item === "object");
  const fileActions = [
    [
      { label: "Rename", icon: Pencil, run: () => setRenaming(true), takesFocus: true },
      { label: "Duplicate", icon: Copy, run: () => duplicateWorkflow(name) },
      { label: "Export", icon: Download, run: () => exportWorkflow(name) },
    ],
    [{ label: "Delete", icon: Trash2, run: () => deleteWorkflow(name) }],
  ];
  const sections = [switches, ...(modified ? fileActions : [])].filter((items) => items.length > 0);

  function rename(to?: string) {
    setRenaming(false);
    if (to) void renameWorkflow(folder, name, to.replace(/\.json$/, ""));
  }

  return (
    <li>
      {isRenaming ? (
        <RenameInput label={`New name for ${name}`} name={name} onDone={rename} />
      ) : (
        <a href={workflowUrl(name)}>
          <Workflow size={17} />
          <span className="home-name">
            <strong className="truncate">{title ?? name}</strong>
            <span className="truncate">
              {fault ? `${name}.json` : `${name}.json · ${plural(nodes, "node")}`}
            </span>
            {(fault ?? watch_fault) && <span className="home-fault">{fault ?? watch_fault}</span>}
          </span>
          <Badges entry={entry} run={run} />
          {modified && !run && <time dateTime={modified}>Edited {formatAge(modified)}</time>}
        </a>
      )}
      {run && <RunUnderWay run={run} title={name} />}
      <Menu sections={sections}>
        <IconButton icon={Ellipsis} label={`Actions for ${name}`} />
      </Menu>
    </li>
  );
}

function Badges({ entry, run }: { entry: WorkflowEntry; run: LiveRun | undefined }) {
  const { fault, modified, watching, watch_fault, schedule, latest } = entry;
  const wentWrong = latest?.ending === "failed" || latest?.ending === "interrupted";
  const trouble =
    (fault && (modified ? "Damaged" : "File away")) ??
    (watch_fault && (latest?.ending === "stopped" ? "Watch is behind" : "Watch is failing")) ??
    (wentWrong && !run && `Last run ${latest.ending}`);
  return (
    <>
      {trouble && (
        <span className="badge" data-tone="error">
          {trouble}
        </span>
      )}
      {watching && (fault || !watch_fault) && <span className="badge">Watching</span>}
      {/* The next time means little while the run before it holds it up. */}
      {schedule && !run && (
        <span className="badge" title={schedule.words}>
          Next {new Date(schedule.next).toLocaleString([], { dateStyle: "short", timeStyle: "short" })}
        </span>
      )}
    </>
  );
}
