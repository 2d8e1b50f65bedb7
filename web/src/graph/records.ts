/** Looks up a key that a user chose: a column may well be called "constructor". */
export function own<Value>(record: Record<string, Value> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Sets a key, keeping its place among the others, or removes it if the value is undefined. */
export function withKey<Target extends object, Key extends keyof Target & string>(
  target: Target,
  key: Key,
  value: Target[Key] | undefined,
): Target {
  if (value !== undefined) return { ...target, [key]: value };
  return Object.fromEntries(Object.entries(target).filter(([name]) => name !== key)) as Target;
}

export function unlessEmpty<Target extends object>(target: Target): Target | undefined {
  return Object.keys(target).length > 0 ? target : undefined;
}

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
