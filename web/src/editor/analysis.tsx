import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useMemo } from "react";
import { ApiError } from "../api/client";
import { checkQuery, countsQuery, outlineQuery } from "../api/queries";
import type { Balance, Column, NodeInfo, Notice, Outline, Workflow, WorkflowNode } from "../api/types";
import { nodeTitle } from "../graph/names";
import { own } from "../graph/records";
import type { PortsOf } from "../graph/wires";
import { useScreenWords } from "../notices/useScreenWords";
import { useHeld } from "../ui/useHeld";
import { useRecipe } from "./recipe";

/** What the server says about the workflow being edited. */
export interface Analysis {
  catalogue: NodeInfo[];
  infoOf: (type: string) => NodeInfo | undefined;
  toneOf: (type: string) => number;
  titleOf: (node: WorkflowNode) => string;
  /** Its label, or until it is given one, its title and what its settings do. */
  labelOf: (node: WorkflowNode) => string;
  portsOf: PortsOf;
  summaryOf: (node: string) => string;
  inputColumns: (node: string, port: string) => Column[] | undefined;
  outputColumns: (node: string, port: string) => Column[] | undefined;
  detected: (node: string, setting: string) => string | undefined;
  choices: (node: string, setting: string) => string[] | undefined;
  rowsAt: (node: string, port: string) => number | undefined;
  totalsAt: (node: string, port: string) => Record<string, string> | undefined;
  balancesOf: (node: string) => Balance[];
  /** The counts may be out of date: new ones are on their way. */
  counting: boolean;
  notices: Notice[];
}

const NO_NOTICES: Notice[] = [];

const AnalysisContext = createContext<Analysis | undefined>(undefined);

export function useAnalysis(): Analysis {
  const analysis = use(AnalysisContext);
  if (!analysis) throw new Error("useAnalysis needs an AnalysisProvider");
  return analysis;
}

/** A node that the outline does not cover yet has the default ports of its type. */
export function portsFrom(workflow: Workflow, catalogue: NodeInfo[], outline?: Outline): PortsOf {
  const types = new Map(workflow.nodes.map((node) => [node.id, node.type]));
  return (id) =>
    own(outline?.nodes, id) ??
    catalogue.find((info) => info.type === types.get(id)) ?? { inputs: [], outputs: [] };
}

export function AnalysisProvider({ catalogue, children }: { catalogue: NodeInfo[]; children: ReactNode }) {
  const { latest, settled } = useRecipe();
  const checking = useQuery(checkQuery(settled));
  const counted = useQuery(countsQuery(settled));
  const outline = useHeld(useQuery(outlineQuery(latest)).data);
  const check = useHeld(checking.data);
  const counts = useHeld(counted.data);
  const fault = checking.error ?? counted.error;
  const faultNotices = fault instanceof ApiError ? fault.notices : undefined;
  // Counting finds all that checking does and more, but checking answers sooner.
  const found = useHeld(faultNotices ?? counted.data?.notices ?? checking.data?.notices);
  const notices = useScreenWords(found ?? NO_NOTICES);
  const counting = latest !== settled || !counted.data || counted.isFetching;
  const countFailed = counted.isError;

  const analysis = useMemo((): Analysis => {
    const infoOf = (type: string) => catalogue.find((info) => info.type === type);
    const categories = [...new Set(catalogue.map((info) => info.category))];
    const titleOf = (node: WorkflowNode) => nodeTitle(node, infoOf(node.type));
    const summaryOf = (node: string) => own(outline?.nodes, node)?.summary ?? "";
    const countsOf = (node: string) => (countFailed ? undefined : own(counts?.nodes, node));
    return {
      catalogue,
      infoOf,
      toneOf: (type) => Math.max(0, categories.indexOf(infoOf(type)?.category ?? "")),
      titleOf,
      labelOf: (node) =>
        node.label ??
        (titleOf(node) === node.id ? node.id : `${infoOf(node.type)?.title} ${summaryOf(node.id)}`.trim()),
      portsOf: portsFrom(latest.workflow, catalogue, outline),
      summaryOf,
      inputColumns: (node, port) =>
        own(check?.nodes, node)?.inputs.find(({ name }) => name === port)?.columns,
      outputColumns: (node, port) =>
        own(check?.nodes, node)?.outputs.find(({ name }) => name === port)?.columns,
      detected: (node, setting) => own(own(check?.nodes, node)?.detected, setting),
      choices: (node, setting) => own(own(check?.nodes, node)?.choices, setting),
      rowsAt: (node, port) => own(countsOf(node)?.ports, port)?.rows,
      totalsAt: (node, port) => own(countsOf(node)?.ports, port)?.totals,
      balancesOf: (node) => countsOf(node)?.balances ?? [],
      counting,
      notices,
    };
  }, [catalogue, latest, outline, check, counts, counting, countFailed, notices]);

  return <AnalysisContext value={analysis}>{children}</AnalysisContext>;
}
