import { X } from "lucide-react";
import { Fragment, useId } from "react";
import type { Column, TypeName } from "../api/types";
import { ColumnPicker } from "../forms/columnControls";
import { TextList } from "../forms/textControls";
import { quoteName, unquote } from "../formula/quoting";
import { useWorkflow } from "../graph/store";
import { IconButton } from "../ui/IconButton";
import { BLANK, type Clause, literalOf, typedOf, withTest } from "./condition";
import { labelOf, suitedTest, takesList, testsFor } from "./tests";

interface Props {
  number: number;
  clause: Clause | undefined;
  columns: Column[] | undefined;
  samplesOf: (column: string) => string[];
  onChange: (clause: Clause, typing?: boolean) => void;
  onRemove?: () => void;
}

const EXAMPLES: Partial<Record<TypeName, string>> = {
  time: "13:05:00",
  datetime: "2026-03-04 13:05:00",
  timestamp: "2026-03-04T13:05:00Z",
};

export function ClauseRow({ number, clause, columns, samplesOf, onChange, onRemove }: Props) {
  const id = useId();
  const parameters = Object.keys(useWorkflow(({ workflow }) => workflow.parameters) ?? {});
  const typeOf = (column: string) => columns?.find(({ name }) => name === column)?.type;
  const column = clause ? unquote(clause.column) : "";
  const type = typeOf(column);
  const tests = [...new Set([...testsFor(type), ...(clause ? [clause.test] : [])])];
  const literal = (typed: string) => literalOf(typed, type, parameters);

  function pickColumn(name: string) {
    // A value is unlikely to mean anything under another type.
    const values = clause && typeOf(name) === type ? clause.values : [];
    const test = suitedTest(clause?.test, typeOf(name));
    onChange(withTest({ test, ...clause, column: quoteName(name), values }, test));
  }

  return (
    <fieldset className="clause" aria-label={`Test ${number}`}>
      <ColumnPicker
        id={id}
        label="Column"
        aria-label="Column"
        blankText="Choose a column…"
        columns={columns}
        value={column}
        onPick={pickColumn}
      />
      {clause && (
        <select
          className="input"
          aria-label="Comparison"
          value={tests.indexOf(clause.test)}
          onChange={({ target }) => onChange(withTest(clause, tests[Number(target.value)] ?? clause.test))}
        >
          {tests.map((test, index) => (
            <option key={test.pattern} value={index}>
              {labelOf(test, type)}
            </option>
          ))}
        </select>
      )}
      {onRemove && <IconButton icon={X} label={`Remove test ${number}`} onClick={onRemove} />}
      {clause && clause.values.length > 0 && (
        <div className="clause-values">
          {takesList(clause.test) ? (
            <TextList
              aria-label="Values"
              list={`${id}-samples`}
              items={clause.values.filter((value) => value !== BLANK).map(typedOf)}
              onChange={(items) => onChange({ ...clause, values: items.map(literal) })}
            />
          ) : (
            clause.values.map((value, index) => (
              <Fragment key={index}>
                {index > 0 && "and"}
                <input
                  className="input"
                  type={type === "date" && /^(\?|'\d{4}-\d\d-\d\d')$/.test(value) ? "date" : "text"}
                  max="9999-12-31"
                  aria-label={index > 0 ? "Upper value" : "Value"}
                  list={type === "text" ? `${id}-samples` : undefined}
                  autoComplete="off"
                  spellCheck={false}
                  placeholder={(type && EXAMPLES[type]) ?? "Value"}
                  value={typedOf(value)}
                  onChange={({ target }) =>
                    onChange({ ...clause, values: clause.values.with(index, literal(target.value)) }, true)
                  }
                />
              </Fragment>
            ))
          )}
          <datalist id={`${id}-samples`}>
            {samplesOf(column).map((sample) => (
              <option key={sample} value={sample} />
            ))}
          </datalist>
        </div>
      )}
      {clause?.test.isDenial && (
        <label className="clause-blanks">
          <input
            type="checkbox"
            checked={clause.passesBlanks ?? false}
            onChange={({ target }) => onChange({ ...clause, passesBlanks: target.checked })}
          />
          Blank rows pass too
        </label>
      )}
    </fieldset>
  );
}
