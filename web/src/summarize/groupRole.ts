import type { WorkflowNode } from "../api/types";
import { asTexts } from "../forms/schema";
import { setSetting } from "../graph/edits";
import { unlessEmpty } from "../graph/records";
import { edit } from "../graph/store";
import type { Role } from "./ColumnActions";
import { toggled } from "./measures";

export function groupRole({ id, config }: WorkflowNode): Role {
  const columns = asTexts(config?.group_by);
  return {
    label: "Group",
    describe: (column) => `Group by ${column}`,
    columns,
    onToggle: (column) =>
      edit((workflow) => setSetting(workflow, id, "group_by", unlessEmpty(toggled(columns, column)))),
  };
}
