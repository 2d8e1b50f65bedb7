import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { HEADER_HEIGHT, ROW_HEIGHT, rowWindow } from "./rowWindow";

/** Virtualises rows. A library's per-row measurements would not stretch to ten million of them. */
export function useRowScroll(scroller: RefObject<HTMLElement | null>, rows: number) {
  const [height, setHeight] = useState(0);
  const [wantedOffset, setOffset] = useState(0);
  const placedScrollTop = useRef<number>(undefined);
  const bodyHeight = Math.max(0, height - HEADER_HEIGHT);
  const view = rowWindow(rows, bodyHeight);
  const offset = view.clamp(wantedOffset);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setHeight(element.clientHeight));
    observer.observe(element);
    setHeight(element.clientHeight);
    return () => observer.disconnect();
  }, [scroller]);

  function scrollTo(next: number) {
    setOffset(next);
    if (!scroller.current) return;
    scroller.current.scrollTop = view.scrollTopFor(next);
    placedScrollTop.current = scroller.current.scrollTop;
  }

  function onScroll() {
    const scrollTop = scroller.current?.scrollTop ?? 0;
    // Our own move: reading it back would round the offset to the scale.
    if (scrollTop === placedScrollTop.current) return;
    placedScrollTop.current = undefined;
    setOffset(view.offsetFor(scrollTop));
  }

  // At scale, the browser's wheel step would skip rows.
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT;
    scroller.current?.scrollBy(event.deltaX * unit, 0);
    flushSync(() => scrollTo(view.clamp(offset + event.deltaY * unit)));
  });

  useEffect(() => {
    const element = scroller.current;
    if (!element || !view.scaled) return;
    const listener = (event: WheelEvent) => onWheel(event);
    element.addEventListener("wheel", listener, { passive: false });
    return () => element.removeEventListener("wheel", listener);
  }, [scroller, view.scaled]);

  return {
    ...view.visibleRows(offset),
    offset,
    height,
    contentHeight: HEADER_HEIGHT + view.contentHeight,
    rowsPerScreen: Math.max(1, Math.floor(bodyHeight / ROW_HEIGHT)),
    onScroll,
    showRow: (row: number) => scrollTo(view.offsetShowing(row, offset)),
  };
}
