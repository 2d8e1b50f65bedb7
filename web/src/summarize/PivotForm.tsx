import { useAnalysis } from "../editor/analysis";
import { type FormProps, SchemaForm } from "../forms/SchemaForm";
import { asText, optionsOf, storedValue } from "../forms/schema";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";
import { ColumnActions, type Role } from "./ColumnActions";
import { groupRole } from "./groupRole";

export function PivotForm(props: FormProps) {
  const { node, settings } = props;
  const { id, config = {} } = node;
  const schema = settings.find(({ name }) => name === "function")?.schema ?? {};

  const across: Role = {
    label: "Across",
    describe: (column) => `Spread ${column} across`,
    columns: [asText(config.name_column)],
    onToggle: (column) =>
      edit((workflow) =>
        setSetting(workflow, id, "name_column", column === config.name_column ? undefined : column),
      ),
  };

  return (
    <>
      <ColumnActions
        columns={useAnalysis().inputColumns(id, "in")}
        roles={[groupRole(node), across]}
        functions={optionsOf(schema) ?? []}
        measuresOf={(column) =>
          column === config.value_column ? [asText(config.function ?? schema.default)] : []
        }
        onMeasure={(column, name) =>
          edit((workflow) =>
            setSetting(
              setSetting(workflow, id, "value_column", column),
              id,
              "function",
              storedValue(schema, name),
            ),
          )
        }
      />
      <SchemaForm {...props} />
    </>
  );
}
