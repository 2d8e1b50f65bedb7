import "./filter.css";
import { useState } from "react";
import type { ControlProps } from "../forms/controlProps";
import { asText } from "../forms/schema";
import { FormulaControl } from "../formula/FormulaControl";
import { Segments } from "../ui/Segments";
import { ConditionBuilder } from "./ConditionBuilder";
import { readCondition } from "./condition";

/** Two views of one text: rows to click together, or the formula itself. */
export function ConditionControl(props: ControlProps) {
  const condition = readCondition(asText(props.value));
  const [wanted, setWanted] = useState<"builder" | "formula">("builder");
  // Once the editor is up it stays, even if typing passes through something that the builder could show.
  if (!condition && wanted === "builder") setWanted("formula");
  const whyNot = condition ? undefined : "The builder cannot show this formula. Clear it to start again.";

  return (
    <div className="condition">
      <Segments
        label="How to write it"
        value={wanted}
        options={[
          { value: "builder", label: "Builder", whyNot },
          { value: "formula", label: "Formula" },
        ]}
        onChange={setWanted}
      />
      {condition && wanted === "builder" ? (
        <ConditionBuilder {...props} condition={condition} />
      ) : (
        <FormulaControl {...props} />
      )}
    </div>
  );
}
