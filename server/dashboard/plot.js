// SVG helpers for the coverage map and the throughput chart. Both are drawn in screen pixels, so
// that edges and text stay sharp.
import { find, shape } from "./dom.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/** The width of a digit in a label. */
export const DIGIT = 7;

/** @param {Box} box */
export const outline = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;

/**
 * @param {number} x
 * @param {number} y
 * @param {"start" | "middle" | "end"} anchor
 * @param {string} text
 */
export const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);

/**
 * Returns a function that redraws the section's picture. The picture is also redrawn when its size
 * changes or the pointer moves over it.
 * @param {HTMLElement} section
 * @param {(size: Box, pointer: DOMPoint | null) => Element[]} draw
 */
export function plot(section, draw) {
  const [frame, picture] = [find(".plot", section), find("svg", section)];
  /** @type {DOMPoint | null} */
  let pointer = null;
  function redraw() {
    const size = { x: 0, y: 0, width: frame.clientWidth, height: frame.clientHeight };
    if (size.width) picture.replaceChildren(...draw(size, pointer));
  }
  /** @param {PointerEvent} event */
  function follow(event) {
    const { left, top } = frame.getBoundingClientRect();
    const hasLeft = event.type === "pointerleave" && event.pointerType !== "touch";
    pointer = hasLeft ? null : new DOMPoint(event.clientX - left, event.clientY - top);
    redraw();
  }
  frame.addEventListener("pointermove", follow);
  frame.addEventListener("pointerleave", follow);
  new ResizeObserver(redraw).observe(frame);
  return redraw;
}
