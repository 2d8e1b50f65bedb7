import "./connections.css";
import { useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { noticesOf } from "../api/client";
import { NoticeList } from "../notices/NoticeList";
import { WorkDialog } from "../ui/WorkDialog";
import { ConnectionForm, type ConnectionFormHandle } from "./ConnectionForm";
import { connectionsQuery, kindsQuery } from "./queries";

interface Props {
  /** The connection to start on. One that does not exist yet is offered as a new one's name. */
  start?: string;
  /** The kinds that are of use where the dialog was opened. */
  only?: string[];
  onSaved?: (name: string) => void;
  onClose: () => void;
}

export function ConnectionsDialog({ start, only, onSaved, onClose }: Props) {
  const { data: allKinds } = useQuery(kindsQuery);
  const { data: connections, error } = useQuery(connectionsQuery);
  const [chosen, choose] = useState(start);
  const kinds = allKinds?.filter(({ kind }) => only?.includes(kind) ?? true);
  const entry = connections?.find(({ name }) => name === chosen);
  const form = useRef<ConnectionFormHandle>(null);
  const leave = (proceed: () => void) => (form.current ? form.current.leave(proceed) : proceed());
  const show = (name: string | undefined) => name !== entry?.name && leave(() => choose(name));

  return (
    <WorkDialog title="Connections" className="listing connections" onClose={() => leave(onClose)}>
      <nav aria-label="Saved connections">
        {connections?.map(({ name, kind }) => (
          <button key={name} type="button" aria-current={name === chosen} onClick={() => show(name)}>
            <strong className="truncate">{name}</strong>
            <span>{allKinds?.find((each) => each.kind === kind)?.title ?? "Not usable"}</span>
          </button>
        ))}
        <button
          type="button"
          className="connections-new"
          aria-current={!entry}
          onClick={() => show(undefined)}
        >
          <Plus size={14} /> New connection
        </button>
      </nav>
      {error && <NoticeList notices={noticesOf(error)} />}
      {allKinds && kinds && connections && (
        <ConnectionForm
          key={entry?.name ?? " new"}
          ref={form}
          entry={entry}
          suggestedName={chosen}
          kinds={entry ? allKinds : kinds}
          taken={connections.map(({ name }) => name)}
          onSaved={onSaved ?? choose}
          onDeleted={() => choose(undefined)}
        />
      )}
    </WorkDialog>
  );
}

export function ConnectionsButton() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="quiet-button" onClick={() => setOpen(true)}>
        <Plug size={14} /> Connections
      </button>
      {open && <ConnectionsDialog onClose={() => setOpen(false)} />}
    </>
  );
}
