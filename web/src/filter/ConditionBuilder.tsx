import { Plus } from "lucide-react";
import { useState } from "react";
import { useAnalysis } from "../editor/analysis";
import type { ControlProps } from "../forms/controlProps";
import { useFormulaNotices } from "../formula/FormulaControl";
import { NoticeList } from "../notices/NoticeList";
import { Segments } from "../ui/Segments";
import { ClauseRow } from "./ClauseRow";
import { type Clause, type Condition, writeCondition } from "./condition";
import { useSampleValues } from "./useSampleValues";

export function ConditionBuilder(props: ControlProps & { condition: Condition }) {
  const { node, condition, onChange } = props;
  const { clauses } = condition;
  const columns = useAnalysis().inputColumns(node.id, "in");
  const samplesOf = useSampleValues(node.id);
  const notices = useFormulaNotices(props);
  const [adding, setAdding] = useState(false);
  // The text has no joiner until it has two clauses.
  const [nextJoiner, setNextJoiner] = useState(condition.joiner);
  const joiner = clauses.length > 1 ? condition.joiner : nextJoiner;
  // The blank row joins the condition only when it has a column.
  const rows = adding || clauses.length === 0 ? [...clauses, undefined] : clauses;

  function commit(index: number, replacement: Clause[], typing?: boolean) {
    onChange(writeCondition({ joiner, clauses: clauses.toSpliced(index, 1, ...replacement) }), typing);
    if (index === clauses.length) setAdding(false);
  }

  return (
    <div className="builder">
      {rows.length > 1 && (
        <div className="builder-match">
          Rows must pass
          <Segments
            label="Tests to pass"
            value={joiner}
            options={[
              { value: "AND", label: "All" },
              { value: "OR", label: "Any" },
            ]}
            onChange={(next) => {
              setNextJoiner(next);
              onChange(writeCondition({ joiner: next, clauses }));
            }}
          />
          of these
        </div>
      )}
      {rows.map((clause, index) => (
        <ClauseRow
          key={index}
          number={index + 1}
          clause={clause}
          columns={columns}
          samplesOf={samplesOf}
          onChange={(next, typing) => commit(index, [next], typing)}
          onRemove={clauses.length > 0 ? () => commit(index, []) : undefined}
        />
      ))}
      {rows === clauses && (
        <button type="button" className="link" onClick={() => setAdding(true)}>
          <Plus size={13} /> Add a test
        </button>
      )}
      <NoticeList notices={notices} />
    </div>
  );
}
