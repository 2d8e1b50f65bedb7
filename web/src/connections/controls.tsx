import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { useAnalysis } from "../editor/analysis";
import type { ControlProps } from "../forms/controlProps";
import { asText } from "../forms/schema";
import { TextInput } from "../forms/textControls";
import { messageOf } from "../notices/messageOf";
import { IconButton } from "../ui/IconButton";
import { Picker } from "../ui/Picker";
import { ConnectionSelect } from "./ConnectionSelect";
import { fetches, fetchRows } from "./fetching";
import { offersQuery } from "./queries";
import { useRetarget } from "./target";

export function ConnectionControl(props: ControlProps) {
  const { id, setting, value } = props;
  const onChange = useRetarget(props);
  const kinds = setting.schema["x-kinds"];
  return <ConnectionSelect id={id} name={asText(value)} kinds={kinds} onChange={onChange} />;
}

/** A table or an account. The connection is asked what it has only when the list is opened. */
export function OfferedControl(props: ControlProps) {
  const { node, label, value } = props;
  const onChange = useRetarget(props);
  const { infoOf } = useAnalysis();
  const connection = asText(node.config?.connection);
  const [open, setOpen] = useState(false);
  const { data, error } = useQuery({ ...offersQuery(connection), enabled: open && connection !== "" });
  const waiting = connection ? "Asking the connection…" : "Choose a connection first.";

  return (
    <div className="input input-group">
      <TextInput {...props} onChange={onChange} />
      <Picker
        label={`Choices for ${label}`}
        choices={data ?? []}
        chosen={[asText(value)]}
        emptyText={error ? messageOf(error) : data ? "The connection has none." : waiting}
        onOpenChange={setOpen}
        onPick={(picked) => {
          onChange(picked);
          if (fetches(infoOf(node.type)) === "freely") void fetchRows(node.id);
        }}
      >
        <IconButton icon={ChevronDown} label={`Choices for ${label}`} />
      </Picker>
    </div>
  );
}
