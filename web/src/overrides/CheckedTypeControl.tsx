import * as Popover from "@radix-ui/react-popover";
import { useRef, useState } from "react";
import { api } from "../api/client";
import type { Trial, TypeName, TypeOverride } from "../api/types";
import { whilePending } from "../editor/pending";
import { currentWorkflow, edit } from "../graph/store";
import type { Table } from "../grid/usePages";
import { setOverrides, useForced, useSetAtSource } from "./forced";
import { Misfits } from "./Misfits";
import { SourceChoice } from "./SourceChoice";
import { TypeControl } from "./TypeControl";

interface Props {
  table: Table;
  name: string;
  found: TypeName;
  tabIndex: number;
}

/** Where the user has said that a type is to be set. */
type Where = "here" | "source";

interface Attempt {
  override: TypeOverride;
  where?: Where;
  trial?: Trial;
}

/** The column's sources, if setting the type there would change other nodes and the user has yet to agree. */
function needsLeave({ where, trial }: Attempt) {
  return where === undefined && trial?.at_source?.shared_with.length ? trial.at_source : undefined;
}

/** A type that every value fits, and that changes no other branch, is set at once. Any other first shows what it would do. */
export function CheckedTypeControl({ table, name, found, tabIndex }: Props) {
  const { node, port } = table.target;
  const saved = useForced(node).get(name);
  const setAtSource = useSetAtSource(node);
  const [tried, setTried] = useState<Attempt>();
  const latest = useRef<Attempt>(undefined);

  function close() {
    latest.current = undefined;
    setTried(undefined);
  }

  function set({ override, trial }: Attempt) {
    close();
    if (trial?.at_source) setAtSource(trial.at_source, override);
    else edit((workflow) => setOverrides(workflow, [{ node, column: name }], override));
  }

  function unset() {
    close();
    edit((workflow) => setOverrides(workflow, saved?.homes ?? [], undefined));
  }

  async function ask(wanted: Attempt) {
    latest.current = wanted;
    setTried(wanted);
    const [{ override, where }, workflow] = [wanted, currentWorkflow()];
    const body = { workflow, node, port, column: name, override, prefer_source: where !== "here" };
    // If the trial itself fails, setting the type shows why in the usual way.
    const trial = await api.POST("/api/try-type", { body }).then(
      ({ data }) => data,
      () => undefined,
    );
    if (latest.current !== wanted) return;
    const answered = { ...wanted, trial };
    if (trial?.misfits || trial?.problem || needsLeave(answered)) setTried(answered);
    else set(answered);
  }

  const attempt = (override: TypeOverride, where?: Where) => whilePending(ask({ override, where }));
  const { override, where, trial } = tried ?? {};
  const shared = tried && needsLeave(tried);
  return (
    <Popover.Root open={trial !== undefined} onOpenChange={close}>
      <Popover.Anchor className="type-anchor" aria-busy={override !== undefined && !trial}>
        <TypeControl
          aria-label={`Type of ${name}`}
          tabIndex={tabIndex}
          found={found}
          override={override ?? saved?.override}
          onChange={(next) => (next ? attempt(next) : unset())}
        />
      </Popover.Anchor>
      {override && trial && (
        <Popover.Portal>
          <Popover.Content
            className="picker type-trial nokey"
            aria-label={`Changing the type of ${name}`}
            align="start"
            sideOffset={6}
            collisionPadding={8}
            onPointerDown={(event) => event.stopPropagation()}
          >
            {shared ? (
              <>
                <h3>How {name} is written is lost by the time it gets here</h3>
                <SourceChoice origin={shared} onChoose={() => attempt(override, "source")} />
                <button type="button" className="dialog-choice" onClick={() => attempt(override, "here")}>
                  <strong>Set it only here</strong>
                  <span>It applies to the values as they were read, and changes no other node.</span>
                </button>
                <div className="button-row">
                  <Popover.Close className="button">Cancel</Popover.Close>
                </div>
              </>
            ) : (
              <Misfits
                override={override}
                trial={trial}
                onTry={(next) => attempt(next, where)}
                onSet={(next) => set({ override: next, trial })}
              />
            )}
          </Popover.Content>
        </Popover.Portal>
      )}
    </Popover.Root>
  );
}
