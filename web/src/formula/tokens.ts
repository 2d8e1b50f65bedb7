// Enough of the language's spelling to colour and complete it. What a formula means is the server's business.

const PATTERNS = {
  space: /\s+/y,
  comment: /--.*|\/\*[\s\S]*?(?:\*\/|$)/y,
  text: /'(?:[^']|'')*'?/y,
  // A name that is still being typed ends with its line.
  quoted: /\[[^[\]]*\]|\[[^\]\n]*\]?|"(?:[^"]|"")*"|"[^"\n]*|`[^`\n]*`?/y,
  parameter: /\$(?:\{[^}\s]*\}?)?/y,
  number: /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy,
  word: /[\p{L}_][\p{L}\p{N}_]*/uy,
  symbol: /<>|[<>!]=|\|\||./suy,
};

export type TokenKind = keyof typeof PATTERNS;

export interface Token {
  kind: TokenKind;
  text: string;
  from: number;
  to: number;
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let from = 0; from < source.length; ) {
    for (const [kind, pattern] of Object.entries(PATTERNS) as [TokenKind, RegExp][]) {
      pattern.lastIndex = from;
      const text = pattern.exec(source)?.[0];
      if (!text) continue;
      tokens.push({ kind, text, from, to: from + text.length });
      from += text.length;
      break;
    }
  }
  return tokens;
}

export function withoutSpace(tokens: Token[]): Token[] {
  return tokens.filter(({ kind }) => kind !== "space" && kind !== "comment");
}
