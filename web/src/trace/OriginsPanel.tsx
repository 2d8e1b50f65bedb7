import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { api, bodyOf } from "../api/client";
import type { Origin } from "../api/types";
import { own } from "../graph/records";
import { CellText } from "../grid/CellText";
import type { Table } from "../grid/usePages";
import { formatCount, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { useLitPath } from "./path";
import { NodeName, TraceFrame } from "./TraceFrame";

const PAGE = 20;
const MOST_COLUMNS = 40;

export function OriginsPanel({ table: { recipe, target }, row }: { table: Table; row: number }) {
  // A page belongs to one question. After an edit, a sort or a search, it is another row's origins that are shown.
  const question = JSON.stringify([recipe.key, target, row]);
  const [page, setPage] = useState({ question, offset: 0 });
  const offset = page.question === question ? page.offset : 0;
  const setOffset = (next: number) => setPage({ question, offset: next });
  const { data, error, isFetching, isPlaceholderData } = useQuery({
    queryKey: ["data", "origins", question, offset],
    queryFn: async ({ signal }) =>
      bodyOf(
        await api.POST("/api/trace/origins", {
          body: { workflow: recipe.workflow, ...target, row, offset },
          signal,
        }),
      ),
    placeholderData: keepPreviousData,
  });
  useLitPath(data?.path);
  const counts = Object.entries(data?.counts ?? {});
  const most = Math.max(0, ...counts.map(([, count]) => count));
  // A file may have lost rows since the page was turned.
  if (data && !isPlaceholderData && offset > 0 && offset >= most) setOffset(0);

  function turn(button: Element, by: number) {
    setOffset(offset + by);
    button.closest(".trace")?.scrollTo({ top: 0 });
  }

  return (
    <TraceFrame
      title={`Where row ${formatCount(row)} came from`}
      target={target}
      error={error}
      isBusy={isFetching}
    >
      {most > PAGE && (
        <nav className="trace-pages" aria-label="Pages">
          <IconButton
            icon={ChevronLeft}
            label="Earlier rows"
            disabled={offset === 0}
            onClick={(event) => turn(event.currentTarget, -PAGE)}
          />
          <IconButton
            icon={ChevronRight}
            label="Later rows"
            disabled={offset + PAGE >= most}
            onClick={(event) => turn(event.currentTarget, PAGE)}
          />
          {formatCount(offset + 1)} to {formatCount(Math.min(most, offset + PAGE))} of each source
        </nav>
      )}
      {data && counts.length === 0 && <p className="help">No source row is behind it.</p>}
      {counts.map(([node, count]) => (
        <section key={node}>
          <h4>
            <NodeName id={node} /> <span className="help">{plural(count, "row")}</span>
          </h4>
          <SourceRows origins={data?.sources.filter((origin) => origin.node === node) ?? []} />
        </section>
      ))}
    </TraceFrame>
  );
}

function SourceRows({ origins }: { origins: Origin[] }) {
  const names = [...new Set(origins.flatMap(({ cells }) => Object.keys(cells ?? {})))].slice(0, MOST_COLUMNS);
  const placeOf = ({ file, sheet, unit, line }: Origin) =>
    [file, sheet, `${unit} ${line}`].filter(Boolean).join(", ");
  if (origins.length === 0) return <p className="help">All on earlier pages.</p>;
  return (
    <table className="facts">
      <thead>
        <tr>
          <th>Found at</th>
          {names.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {origins.map((origin) => (
          <tr key={placeOf(origin)}>
            <th scope="row">{placeOf(origin)}</th>
            {names.map((name) => (
              <td key={name}>
                <CellText value={own(origin.cells, name) ?? null} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
