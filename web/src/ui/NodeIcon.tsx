import {
  BetweenVerticalStart,
  Blend,
  Box,
  Columns3Cog,
  CopyMinus,
  FileSpreadsheet,
  HardDriveDownload,
  Layers,
  type LucideIcon,
} from "lucide-react";

const ICONS = new Map<string, LucideIcon>([
  ["source", FileSpreadsheet],
  ["output", HardDriveDownload],
  ["union", Layers],
  ["join", Blend],
  ["unique", CopyMinus],
  ["manage_columns", Columns3Cog],
  ["merge_columns", BetweenVerticalStart],
]);

const HUES = [165, 270, 55, 325, 230, 110, 15];

/** `tone` is the place of the node's category in the catalogue, so a new category gets a colour unasked. */
export function NodeIcon({ type, tone }: { type: string; tone: number }) {
  const Icon = ICONS.get(type) ?? Box;
  return (
    <span className="node-icon" style={{ "--hue": HUES[tone % HUES.length] } as React.CSSProperties}>
      <Icon size={16} />
    </span>
  );
}
