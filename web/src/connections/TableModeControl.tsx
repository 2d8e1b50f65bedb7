import { useQuery } from "@tanstack/react-query";
import { outlineQuery } from "../api/queries";
import type { Notice } from "../api/types";
import { useRecipe } from "../editor/recipe";
import { EnumControl } from "../forms/basicControls";
import type { ControlProps } from "../forms/controlProps";
import { asText } from "../forms/schema";
import { own } from "../graph/records";
import { messageOf } from "../notices/messageOf";
import { NoticeList } from "../notices/NoticeList";
import { plural } from "../ui/format";
import { tableQuery } from "./queries";
import { lookAtTable, NOT_CHOSEN, useLookedAt } from "./target";

type Forecast = Pick<Notice, "level" | "message"> & Partial<Notice>;

/** What a run would do to a table that exists. `rows` is unknown if the user may not read them. */
function forecast(mode: string, table: string, rows: number | undefined): Forecast {
  const held = rows === undefined ? "rows" : plural(rows, "row");
  const holds = `"${table}" exists${rows === undefined ? "" : `, with ${held}`}.`;
  if (mode === NOT_CHOSEN) {
    const hint = rows === 0 ? undefined : `Replacing it would delete the ${held}.`;
    return {
      level: "error",
      code: "config.missing",
      message: `${holds} Choose what a run does to it.`,
      hint,
    };
  }
  if (rows === 0) return { level: "info", message: holds };
  if (mode === "replace")
    return { level: "warning", message: `A run will delete the ${held} that "${table}" holds.` };
  if (mode === "sync")
    return { level: "warning", message: `${holds} A run will delete any whose key the input lacks.` };
  return { level: "info", message: `${holds} A run will delete none.` };
}

/** What becomes of a database table's rows, with how many there are. */
export function TableModeControl(props: ControlProps) {
  const { node, setting, value, onChange } = props;
  const connection = asText(node.config?.connection);
  // The card's summary is the table's name, with any parameters filled in.
  const { data: outline } = useQuery(outlineQuery(useRecipe((recipe) => recipe.settled)));
  const table = own(outline?.nodes, node.id)?.summary ?? "";
  const isNamed = connection !== "" && table !== "";
  const mayLook = useLookedAt((all) => all.has(node.id));
  const { data, error } = useQuery({ ...tableQuery(connection, table), enabled: isNamed && mayLook });

  function outlook() {
    if (!mayLook) {
      return (
        <button type="button" className="link" onClick={() => lookAtTable(node.id)}>
          Count the rows that it holds
        </button>
      );
    }
    if (error) return <p className="help">Its rows could not be counted. {messageOf(error)}</p>;
    if (data === undefined) return <p className="help">Counting its rows…</p>;
    if (data === null) return <p className="help">There is no table "{table}" yet, so a run will make it.</p>;
    const mode = asText(value ?? setting.schema.default);
    return <NoticeList notices={[{ code: "output.mode", ...forecast(mode, table, data.rows) }]} />;
  }

  return (
    <>
      <EnumControl
        {...props}
        onChange={(mode) => {
          lookAtTable(node.id);
          onChange(mode);
        }}
      />
      <div role="status">{isNamed && outlook()}</div>
    </>
  );
}
