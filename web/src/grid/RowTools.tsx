import * as Popover from "@radix-ui/react-popover";
import { Download, ListFilter, Route, Search } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { api, bodyOf } from "../api/client";
import type { PreviewTarget } from "../api/queries";
import { useColumnSteps } from "../columns/useColumnSteps";
import { download } from "../files/download";
import { spellName } from "../formula/quoting";
import { currentWorkflow } from "../graph/store";
import { messageOf } from "../notices/messageOf";
import { SqlButton } from "../sql/SqlDialog";
import { IconButton } from "../ui/IconButton";
import { Menu } from "../ui/Menu";
import { useLook } from "./look";

const TYPING_PAUSE_MS = 200;

/** Text that is shown as it is typed, and passed on at a pause. */
function useUnhurried(value: string, onChange: (text: string) => void) {
  const [[text, passed], setState] = useState([value, value]);
  if (value !== passed) setState([value, value]);
  const pass = useEffectEvent((typed: string) => typed !== value && onChange(typed));
  useEffect(() => {
    const timer = setTimeout(() => pass(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return {
    value: text,
    onChange: ({ target }: { target: HTMLInputElement }) => setState([target.value, passed]),
  };
}

async function save(target: PreviewTarget, format: "csv" | "xlsx") {
  const id = toast.loading("Preparing the file…");
  try {
    const exported = bodyOf(
      await api.POST("/api/exports", { body: { workflow: currentWorkflow(), ...target, format } }),
    );
    download(`/api/exports/${exported.id}`);
    toast.dismiss(id);
    for (const { message } of exported.notices) toast.warning(message);
  } catch (error) {
    toast.error("Nothing was downloaded", { id, description: messageOf(error) });
  }
}

/** Searching, filtering and downloading what the grid shows. */
export function RowTools({
  target,
  exampleColumn,
}: {
  target: PreviewTarget;
  exampleColumn: string | undefined;
}) {
  const [{ view }, changeLook] = useLook(target.node, target.port);
  const { keep } = useColumnSteps();
  const search = useUnhurried(view.search ?? "", (text) => changeLook({ view: { ...view, search: text } }));
  const setFilter = (filter: string) => changeLook({ view: { ...view, filter } });

  return (
    <>
      <label className="row-search">
        <Search size={13} />
        <input
          type="search"
          aria-label="Search the rows"
          placeholder="Search"
          spellCheck={false}
          {...search}
        />
      </label>
      <Popover.Root>
        <Popover.Trigger asChild>
          <IconButton icon={ListFilter} label="Show only some rows" data-on={Boolean(view.filter)} />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className="picker row-filter nokey"
            aria-label="Show only some rows"
            align="end"
            side="top"
            sideOffset={6}
            collisionPadding={8}
          >
            <form
              onSubmit={(event) => {
                event.preventDefault();
                setFilter(`${new FormData(event.currentTarget).get("condition")}`);
              }}
            >
              <input
                name="condition"
                className="input"
                aria-label="Condition"
                autoComplete="off"
                spellCheck={false}
                defaultValue={view.filter}
                placeholder={`${spellName(exampleColumn ?? "amount")} IS NULL`}
              />
              <button type="submit" className="button">
                Show
              </button>
            </form>
            <p className="help">A condition, as in Filter. It changes only what you see here.</p>
            {view.filter && (
              <Popover.Close
                className="link"
                onClick={() => {
                  setFilter("");
                  keep({ node: target.node, port: target.port ?? "" }, view.filter ?? "");
                }}
              >
                Add it to the workflow as a Filter
              </Popover.Close>
            )}
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      <IconButton
        icon={Route}
        label="Where did it go?"
        onClick={() => changeLook({ traced: "missing", profiled: undefined, isChart: false })}
      />
      <SqlButton target={target} />
      <Menu
        sections={[
          [
            { label: "CSV", run: () => save(target, "csv") },
            { label: "Workbook", run: () => save(target, "xlsx") },
          ],
        ]}
      >
        <IconButton icon={Download} label="Download these rows" />
      </Menu>
    </>
  );
}
