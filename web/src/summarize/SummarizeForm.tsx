import { Plus } from "lucide-react";
import { useAnalysis } from "../editor/analysis";
import { changeSetting, type FormProps, SchemaForm } from "../forms/SchemaForm";
import { asObjects, asText, optionsOf, settingsOf, type Values } from "../forms/schema";
import { NoticeList } from "../notices/NoticeList";
import { ColumnActions } from "./ColumnActions";
import { groupRole } from "./groupRole";
import { MeasureRow } from "./MeasureRow";

export function SummarizeForm({ node, settings, notices }: FormProps) {
  const { inputColumns, outputColumns } = useAnalysis();
  const setting = settings.find(({ name }) => name === "measures");
  if (!setting) return <SchemaForm node={node} settings={settings} notices={notices} />;

  const parts = settingsOf(setting.schema.items ?? {});
  const functionSchema = setting.schema.items?.properties?.function ?? {};
  const functionOf = (measure: Values) => asText(measure.function ?? functionSchema.default);
  const measures = asObjects(node.config?.measures);
  const commit = (next: Values[], typing?: boolean) => changeSetting(node, setting, next, typing);
  const columns = inputColumns(node.id, "in");
  const groups = groupRole(node);
  // The measures follow the groups in the result, which is how their default names are known.
  const made = outputColumns(node.id, "out")?.slice(groups.columns.length);

  function toggle(column: string, name: string) {
    const at = measures.findLastIndex((each) => each.column === column && functionOf(each) === name);
    commit(at < 0 ? [...measures, { function: name, column }] : measures.toSpliced(at, 1));
  }

  return (
    <>
      <ColumnActions
        columns={columns}
        roles={[groups]}
        functions={optionsOf(functionSchema) ?? []}
        measuresOf={(column) => measures.filter((each) => each.column === column).map(functionOf)}
        onMeasure={toggle}
      />
      <SchemaForm node={node} settings={settings.filter((other) => other !== setting)} notices={notices} />
      <div className="field">
        <h3>{setting.schema.title}</h3>
        {measures.map((measure, index) => (
          <MeasureRow
            key={index}
            node={node}
            number={index + 1}
            parts={parts}
            measure={{ ...measure, function: functionOf(measure) }}
            columns={columns}
            defaultName={made?.length === measures.length ? made[index]?.name : undefined}
            onChange={(next, typing) => commit(measures.with(index, next), typing)}
            onRemove={() => commit(measures.toSpliced(index, 1))}
          />
        ))}
        {measures.length === 0 && <p className="help">Click a measure beside a column above.</p>}
        <button type="button" className="link" onClick={() => commit([...measures, { function: "count" }])}>
          <Plus size={13} /> Count the rows
        </button>
        <NoticeList notices={notices.filter((notice) => notice.setting === setting.name)} />
      </div>
    </>
  );
}
