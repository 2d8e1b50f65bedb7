// biome-ignore-all lint/a11y/useSemanticElements: it is part of a virtualised grid
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active cell
import {
  ArrowDown,
  ArrowUp,
  ChartColumn,
  EllipsisVertical,
  Funnel,
  ListPlus,
  Pencil,
  Pin,
  PinOff,
  Scissors,
  Sigma,
  Trash2,
  X,
} from "lucide-react";
import { type ComponentProps, type PointerEvent, useState } from "react";
import type { ColumnProfile } from "../api/types";
import { useColumnSteps } from "../columns/useColumnSteps";
import { Histogram } from "../explore/Histogram";
import { edit, useWorkflow } from "../graph/store";
import { toggleTotal } from "../ledger/totals";
import { CheckedTypeControl } from "../overrides/CheckedTypeControl";
import { TYPES } from "../overrides/types";
import { IconButton } from "../ui/IconButton";
import { Menu } from "../ui/Menu";
import { RenameInput } from "../ui/RenameInput";
import { useLook } from "./look";
import type { PlacedColumn } from "./useColumnLayout";
import { useKeepSort } from "./useKeepSort";
import type { Table } from "./usePages";

interface Props extends Omit<ComponentProps<"div">, "onResize"> {
  table: Table;
  column: PlacedColumn;
  profile: ColumnProfile | undefined;
  /** Only this column's controls are stops for Tab. */
  isCurrent: boolean;
  onResize: (width: number) => void;
  focusGrid: () => void;
}

export function ColumnHeader({ table, column, profile, isCurrent, onResize, focusGrid, ...cell }: Props) {
  const [{ name, type, width }, { node, port }] = [column, table.target];
  const [look, changeLook] = useLook(node, port);
  const steps = useColumnSteps();
  const keepSort = useKeepSort(table.target);
  const [isRenaming, setRenaming] = useState(false);
  const [at, names] = [{ node, port: port ?? "" }, () => table.first.columns.map((each) => each.name)];
  const sorted = look.view.sort?.find((by) => by.column === name);
  const isPinned = look.pinned.includes(name);
  const isTotal = useWorkflow(({ workflow }) => workflow.totals?.includes(name));
  const tabIndex = isCurrent ? 0 : -1;

  /** With `also`, it decides between rows that the earlier columns leave equal. */
  function sort(descending: boolean | undefined, also = false) {
    const others = look.view.sort?.filter((by) => also && by.column !== name) ?? [];
    changeLook({
      view: {
        ...look.view,
        sort: descending === undefined ? others : [...others, { column: name, descending }],
      },
    });
  }

  function startResizing(event: PointerEvent<HTMLElement>) {
    event.preventDefault();
    event.stopPropagation();
    const [grip, start] = [event.currentTarget, event.clientX];
    grip.setPointerCapture(event.pointerId);
    grip.onpointermove = ({ clientX }) => onResize(width + clientX - start);
    grip.onlostpointercapture = () => {
      grip.onpointermove = null;
    };
  }

  const pinned = isPinned ? look.pinned.filter((other) => other !== name) : [...look.pinned, name];
  const sections = [
    [
      { label: "Sort ascending", icon: ArrowUp, run: () => sort(false) },
      { label: "Sort descending", icon: ArrowDown, run: () => sort(true) },
      ...(sorted ? [{ label: "Stop sorting", icon: X, run: () => sort(undefined) }] : []),
      ...(sorted && keepSort ? [{ label: "Keep as a step", icon: ListPlus, run: keepSort }] : []),
      { label: isPinned ? "Unpin" : "Pin", icon: isPinned ? PinOff : Pin, run: () => changeLook({ pinned }) },
      { label: "Profile", icon: ChartColumn, run: () => changeLook({ profiled: name, traced: undefined }) },
      ...(TYPES[type].numeric
        ? [
            {
              label: isTotal ? "Stop totalling" : "Control total",
              icon: Sigma,
              run: () => edit((workflow) => toggleTotal(workflow, name)),
            },
          ]
        : []),
    ],
    [
      { label: "Rename", icon: Pencil, run: () => setRenaming(true), takesFocus: true },
      { label: "Drop", icon: Trash2, run: () => steps.drop(at, names(), name) },
      { label: "Filter", icon: Funnel, run: () => steps.filter(at, name) },
      { label: "Split", icon: Scissors, run: () => steps.split(at, name) },
    ],
  ];
  const Arrow = sorted?.descending ? ArrowDown : ArrowUp;

  return (
    <div
      role="columnheader"
      aria-label={name}
      aria-sort={sorted && (sorted.descending ? "descending" : "ascending")}
      {...cell}
    >
      <div className="column-title">
        {isRenaming ? (
          <RenameInput
            label={`New name for ${name}`}
            name={name}
            onDone={(to) => {
              setRenaming(false);
              if (to) steps.rename(at, names(), name, to);
            }}
          />
        ) : (
          <button
            type="button"
            tabIndex={-1}
            title={`${name}\nClick to sort what is shown. Later nodes are not affected`}
            onClick={({ shiftKey }) => sort(sorted?.descending ? undefined : sorted !== undefined, shiftKey)}
          >
            <strong className="truncate">{name}</strong>
            {isTotal && <Sigma size={12} role="img" aria-label="Control total" />}
            {sorted && <Arrow size={12} />}
          </button>
        )}
        <Menu sections={sections} focusAfter={focusGrid}>
          <IconButton icon={EllipsisVertical} label={`Actions for ${name}`} tabIndex={tabIndex} />
        </Menu>
      </div>
      <CheckedTypeControl table={table} name={name} found={type} tabIndex={tabIndex} />
      <Histogram
        name={name}
        profile={profile}
        onClick={() => changeLook({ profiled: name, traced: undefined })}
      />
      <span className="column-grip-edge" aria-hidden onPointerDown={startResizing} />
    </div>
  );
}
