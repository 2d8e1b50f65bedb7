import "./combine.css";
import { ArrowDown, ArrowUp, Lightbulb } from "lucide-react";
import type { Column } from "../api/types";
import { useColumnSteps } from "../columns/useColumnSteps";
import { useAnalysis } from "../editor/analysis";
import { type FormProps, SchemaForm } from "../forms/SchemaForm";
import { swapInputs } from "../graph/splice";
import { edit, useWorkflow } from "../graph/store";
import { wireInto } from "../graph/wires";
import { TYPES } from "../overrides/types";
import { renaming } from "../rename/follow";
import { formatCount, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { type Lane, lanesOf, type NearMiss, nearMisses } from "./matrix";

const MOST_LANES = 100;

export function UnionForm({ node, settings, notices }: FormProps) {
  const { portsOf, inputColumns, outputColumns, titleOf, rowsAt } = useAnalysis();
  const workflow = useWorkflow((state) => state.workflow);
  const { withInputsRenamed } = useColumnSteps();
  const ports = portsOf(node.id).inputs;
  const wires = ports.map((port) => wireInto(workflow, { node: node.id, port }, portsOf));
  const byPosition = node.config?.match === "position";
  const keyOf = (name: string, place: number) =>
    byPosition ? `${place}` : node.config?.ignore_case ? name.toLowerCase() : name;
  const lanes = lanesOf(
    ports.map((port) => inputColumns(node.id, port)),
    keyOf,
  );
  // The first input spells the names, so a move can rename columns.
  const swap = (index: number, other: number) =>
    renaming(
      () => edit((current) => swapInputs(current, node.id, [`${index + 1}`, `${other + 1}`], portsOf)),
      { asks: false },
    );
  const accept = ({ from, to, inputs }: NearMiss) => {
    const renames = inputs.map((input) => ({ node: node.id, port: `${input + 1}`, from, to }));
    renaming(() => edit((current) => withInputsRenamed(current, renames)), { asks: false });
  };
  const form = (isFirst: boolean) => (
    <SchemaForm
      node={node}
      notices={notices}
      settings={settings.filter(({ name }) => (name === "inputs") === isFirst)}
    />
  );

  return (
    <>
      {form(true)}
      <ol className="union-inputs" aria-label="Inputs, in order">
        {wires.map((wire, index) => {
          const feed = workflow.nodes.find(({ id }) => id === wire?.from.node);
          const rows = wire && rowsAt(wire.from.node, wire.from.port);
          return (
            <li key={ports[index]}>
              <strong>{index + 1}</strong>
              <span className="truncate" data-blank={!feed}>
                {feed ? titleOf(feed) : "Not wired"}
              </span>
              {rows !== undefined && <span className="count">{formatCount(rows)}</span>}
              <IconButton
                icon={ArrowUp}
                label={`Move input ${index + 1} up`}
                disabled={index === 0}
                onClick={() => swap(index, index - 1)}
              />
              <IconButton
                icon={ArrowDown}
                label={`Move input ${index + 1} down`}
                disabled={index + 1 === ports.length}
                onClick={() => swap(index, index + 1)}
              />
            </li>
          );
        })}
      </ol>
      {(byPosition ? [] : nearMisses(lanes).slice(0, 5)).map(({ from, to, inputs }) => (
        <button key={from} type="button" className="suggestion" onClick={() => accept({ from, to, inputs })}>
          <Lightbulb size={14} />
          <span>
            Rename <strong>{from}</strong> to <strong>{to}</strong> in input{" "}
            {inputs.map((input) => input + 1).join(", ")}
          </span>
        </button>
      ))}
      {lanes.length > 0 && <Matrix ports={ports} lanes={lanes} result={outputColumns(node.id, "out")} />}
      {form(false)}
    </>
  );
}

function Matrix({ ports, lanes, result }: { ports: string[]; lanes: Lane[]; result: Column[] | undefined }) {
  const types = new Map(result?.map(({ name, type }) => [name, type]));
  const differs = ({ name, cells }: Lane) => cells.some((cell) => cell?.type !== types.get(name));
  const shown = lanes.length > MOST_LANES ? lanes.filter(differs).slice(0, MOST_LANES) : lanes;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, which the keyboard must be able to do
    <section className="union-matrix" aria-label="Columns by input" tabIndex={0}>
      <table className="facts">
        <thead>
          <tr>
            <th>Column</th>
            {ports.map((port) => (
              <th key={port}>{port}</th>
            ))}
            <th>Becomes</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, cells }) => {
            const type = types.get(name);
            return (
              <tr key={name}>
                <th scope="row" className="truncate" title={name}>
                  {name}
                </th>
                {cells.map((cell, input) => {
                  const { icon: Icon, label } = TYPES[cell?.type ?? "empty"];
                  const isPromoted = cell && type && cell.type !== type && cell.type !== "empty";
                  const words = cell
                    ? `${label}${isPromoted ? `, promoted to ${TYPES[type].label}` : ""}`
                    : "Missing";
                  return (
                    <td
                      key={ports[input]}
                      title={words}
                      data-state={cell ? isPromoted && "promoted" : "missing"}
                    >
                      <span role="img" aria-label={words}>
                        {cell ? <Icon size={13} /> : "–"}
                        {isPromoted && <ArrowUp size={10} />}
                      </span>
                    </td>
                  );
                })}
                <td>{type ? TYPES[type].label : result && "Left out"}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {shown.length < lanes.length && (
        <p className="help">Of {plural(lanes.length, "column")}, only those that differ are listed.</p>
      )}
    </section>
  );
}
