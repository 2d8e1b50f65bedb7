import "./sql.css";
import { useQuery } from "@tanstack/react-query";
import { Code, Copy, LoaderCircle } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { noticesOf } from "../api/client";
import { type PreviewTarget, sqlQuery } from "../api/queries";
import type { Dialect } from "../api/types";
import { useRecipe } from "../editor/recipe";
import { messageOf } from "../notices/messageOf";
import { NoticeList } from "../notices/NoticeList";
import { IconButton } from "../ui/IconButton";
import { Segments } from "../ui/Segments";
import { WorkDialog } from "../ui/WorkDialog";

const DIALECTS: { value: Dialect; label: string }[] = [
  { value: "duckdb", label: "DuckDB" },
  { value: "spark", label: "Spark" },
];

const HOW_TO_RUN: Record<Dialect, string> = {
  duckdb: "It gives these rows, in this order. Run it in the workflow's folder.",
  spark: "It gives these rows, in this order, on Spark 4 in its default ANSI mode.",
};

/** The line that starts a step. */
const STEP = /^((?:WITH )?["`].*["`] AS \()$/m;

async function copy(sql: string) {
  try {
    await navigator.clipboard.writeText(sql);
    toast.success("The query was copied");
  } catch (error) {
    toast.error("Nothing was copied", { description: messageOf(error) });
  }
}

function SqlDialog({ target, onClose }: { target: PreviewTarget; onClose: () => void }) {
  const recipe = useRecipe(({ settled }) => settled);
  const [dialect, setDialect] = useState<Dialect>(recipe.workflow.cluster ? "spark" : "duckdb");
  const { data, error, isPending } = useQuery(sqlQuery(recipe, target, dialect));
  const notices = error ? noticesOf(error) : (data?.notices ?? []);

  return (
    <WorkDialog title={`${target.node} as SQL`} className="sql-dialog" tall onClose={onClose}>
      <div className="sql-tools">
        <Segments label="Dialect" options={DIALECTS} value={dialect} onChange={setDialect} />
        <p className="help">
          {data && HOW_TO_RUN[dialect]}{" "}
          {data && target.view && "It searches, filters and sorts as the grid does now."}
        </p>
        {isPending && <LoaderCircle size={14} className="spin late" role="img" aria-label="Loading" />}
        <button type="button" className="button" disabled={!data} onClick={() => data && copy(data.sql)}>
          <Copy size={13} /> Copy
        </button>
      </div>
      <NoticeList
        notices={notices.filter(({ level, code }) => level === "error" || code.startsWith("sql."))}
      />
      {data && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
        <section className="sql-query" aria-label="Query" tabIndex={0}>
          <pre>
            {data.sql
              .split(STEP)
              .map((part, place) => (place % 2 ? <strong key={part}>{part}</strong> : part))}
          </pre>
        </section>
      )}
    </WorkDialog>
  );
}

export function SqlButton({ target }: { target: PreviewTarget }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Code} label="Show as SQL" onClick={() => setOpen(true)} />
      {open && <SqlDialog target={target} onClose={() => setOpen(false)} />}
    </>
  );
}
