import { mayBeReserved } from "./keywords";

export function quoteName(name: string): string {
  return name.includes("]") ? `"${name.replaceAll('"', '""')}"` : `[${name}]`;
}

/** A column or table as it is written in a formula: bare if it can be. */
export function spellName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !mayBeReserved(name) ? name : quoteName(name);
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function spellParameter(name: string): string {
  return `\${${name}}`;
}

/** What a quoted name or text stands for. Anything else stands for itself. */
export function unquote(source: string): string {
  const mark = source.charAt(0);
  if (mark === "[") return source.slice(1, -1);
  return /['"`]/.test(mark) ? source.slice(1, -1).replaceAll(mark + mark, mark) : source;
}
