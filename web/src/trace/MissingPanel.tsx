import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, bodyOf } from "../api/client";
import { selectNodes, viewPort } from "../editor/selection";
import { spellName } from "../formula/quoting";
import type { Table } from "../grid/usePages";
import { plural, portTitle } from "../ui/format";
import { useLitPath } from "./path";
import { NodeName, TraceFrame } from "./TraceFrame";

export function MissingPanel({ table: { recipe, target, first } }: { table: Table }) {
  const [condition, setCondition] = useState("");
  const { node, port } = target;
  const { data, error, isFetching } = useQuery({
    queryKey: ["data", "missing", recipe.key, node, port, condition],
    queryFn: async ({ signal }) =>
      bodyOf(
        await api.POST("/api/trace/missing", {
          body: { workflow: recipe.workflow, node, port, condition },
          signal,
        }),
      ),
    enabled: condition.trim() !== "",
  });
  useLitPath(data?.path);
  const departures = [
    ...(data?.left_at ?? []).map((left) => ({ ...left, doubt: "" })),
    ...(data?.unsearched ?? []).map((left) => ({ ...left, doubt: " that could not be searched" })),
  ];

  function goTo(id: string, exit: string) {
    viewPort(id, exit);
    selectNodes([id]);
  }

  return (
    <TraceFrame title="Where did it go?" target={target} error={error} isBusy={isFetching}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setCondition(`${new FormData(event.currentTarget).get("condition")}`);
        }}
      >
        <input
          // biome-ignore lint/a11y/noAutofocus: the panel is opened in order to type here
          autoFocus
          name="condition"
          className="input"
          aria-label="Rows to look for"
          autoComplete="off"
          spellCheck={false}
          placeholder={`${spellName(first.columns[0]?.name ?? "id")} = 1042`}
        />
        <button type="submit" className="button">
          Find
        </button>
      </form>
      {!condition && (
        <p className="help">
          Give a condition, as in Filter, to see where the rows that meet it left the way here.
        </p>
      )}
      <ul>
        {departures.map(({ node: id, port: exit, rows, reason, doubt }) => (
          <li key={`${id}.${exit} ${reason}`}>
            <h4>
              {plural(rows, "row")}
              {doubt} left at <NodeName id={id} />
              {exit && (
                <>
                  , by{" "}
                  <button type="button" className="link" onClick={() => goTo(id, exit)}>
                    {portTitle(exit)}
                  </button>
                </>
              )}
            </h4>
            <p>{reason}</p>
          </li>
        ))}
      </ul>
      {data && (
        <p className="help" role="status">
          {departures.length + data.arrived === 0
            ? "No row on the way here meets the condition, so it is not in the sources."
            : `${plural(data.arrived, "row")} arrived here.`}
        </p>
      )}
    </TraceFrame>
  );
}
