/** Help comes from doc comments, where `backticks` mark literal text. */
export function Help({ text }: { text: string }) {
  const parts = [...text.matchAll(/`([^`]+)`|[^`]+/g)];
  return (
    <p className="help">
      {parts.map((part) => (part[1] ? <code key={part.index}>{part[1]}</code> : part[0]))}
    </p>
  );
}
