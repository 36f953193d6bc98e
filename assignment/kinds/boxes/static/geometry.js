// Boxes, which are {x, y, width, height} in a picture's pixels. None ever leaves its picture.

import { clamp } from "../regions/marks.js";

/** The server keeps two decimal places. */
const tidy = (number) => Math.round(number * 100) / 100;

/** Returns the box with the named edges moved to whole pixels. An edge may pass its opposite. */
export function resized({ x, y, width, height }, edges, by, picture) {
  const move = (edge, at, step, most) => (edges.includes(edge) ? clamp(Math.round(at + step), 0, most) : at);
  const across = [move("left", x, by.x, picture.width), move("right", x + width, by.x, picture.width)];
  const down = [move("top", y, by.y, picture.height), move("bottom", y + height, by.y, picture.height)];
  return {
    x: tidy(Math.min(...across)),
    y: tidy(Math.min(...down)),
    width: tidy(Math.abs(across[1] - across[0])),
    height: tidy(Math.abs(down[1] - down[0])),
  };
}

/** Returns the box that has these two opposite corners. */
export function spanning(one, other, picture) {
  const box = { ...one, width: other.x - one.x, height: other.y - one.y };
  return resized(box, ["left", "top", "right", "bottom"], { x: 0, y: 0 }, picture);
}

/** Returns the box moved by whole pixels. It stops at the border, and keeps its size. */
export function moved({ x, y, width, height }, by, picture) {
  return {
    x: tidy(clamp(x + Math.round(by.x), 0, picture.width - width)),
    y: tidy(clamp(y + Math.round(by.y), 0, picture.height - height)),
    width,
    height,
  };
}

export const contains = (box, { x, y }) => box.x <= x && x <= box.x + box.width && box.y <= y && y <= box.y + box.height;
export const area = ({ width, height }) => width * height;
