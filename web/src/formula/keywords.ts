const list = (words: string) => words.trim().split(/\s*,\s*/);

export const FORMULA_KEYWORDS = list(`
  AND, OR, NOT, IN, BETWEEN, LIKE, ILIKE, IS NULL, IS NOT NULL, NULL, TRUE, FALSE, CASE, WHEN, THEN, ELSE, END,
  CAST, TRY_CAST, AS, EXTRACT, FROM, INTERVAL, DISTINCT, OVER, PARTITION BY, ORDER BY, ASC, DESC, ROWS BETWEEN,
  UNBOUNDED, PRECEDING, FOLLOWING, CURRENT ROW`);

export const QUERY_KEYWORDS = list(`
  SELECT, WHERE, GROUP BY, HAVING, LIMIT, OFFSET, JOIN, INNER JOIN, LEFT JOIN, RIGHT JOIN, FULL JOIN, CROSS JOIN,
  ON, USING, UNION, UNION ALL, INTERSECT, EXCEPT, WITH`);

const WORDS = new Set([...FORMULA_KEYWORDS, ...QUERY_KEYWORDS].flatMap((phrase) => phrase.split(" ")));

/** Words that SQL knows but that are not worth offering. A column so named is safer in brackets. */
const RARE = /^(any|array|exists|some|table|top|user|values|window|current_\w+|local\w+)$/i;

export function isKeyword(word: string): boolean {
  return WORDS.has(word.toUpperCase());
}

export function mayBeReserved(word: string): boolean {
  return isKeyword(word) || RARE.test(word);
}
