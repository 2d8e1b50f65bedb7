import { Help } from "../forms/Help";
import { type Call, splitSignature } from "./calls";

export function FunctionHelp({ info, argument }: Call) {
  const [before, current, after] = splitSignature(info.signature, argument);
  return (
    <div className="function-help" role="note" aria-label={`Help for ${info.name}`}>
      <samp>
        {before}
        {current && <mark>{current}</mark>}
        {after}
      </samp>
      <Help text={info.help} />
      <samp className="function-example">
        {info.example} → {info.result}
      </samp>
    </div>
  );
}
