import { useEffect, useRef } from "react";

/** The value, or the last one there was while it is undefined. It keeps old answers up instead of a flash. */
export function useHeld<Value>(value: Value | undefined): Value | undefined {
  const held = useRef(value);
  useEffect(() => {
    if (value !== undefined) held.current = value;
  });
  return value ?? held.current;
}
