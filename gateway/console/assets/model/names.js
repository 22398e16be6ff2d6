// The names of the classes, written on a map.

import { COLOURS } from "../shared/plot.js";

const NAME_HEIGHT = 16;

// The point nearest to the middle of `own`, if most of the points around it are of that class too.
export function homeOf(own, all) {
  if (!own.length) return null;
  const median = (side) => own.map((point) => point[side]).sort((a, b) => a - b)[own.length >> 1];
  const nearest = (among, { x, y }, count) => {
    const distances = Float64Array.from(among, (point) => Math.hypot(point.x - x, point.y - y));
    const reach = distances.toSorted()[count - 1];
    return among.filter((_, index) => distances[index] <= reach);
  };
  const [home] = nearest(own, { x: median("x"), y: median("y") }, 1);
  const around = nearest(all, home, Math.min(25, own.length));
  return around.filter((point) => point.series === home.series).length > 0.7 * around.length ? home : null;
}

// Leaves out a name that another is in the way of.
export function paintNames({ ctx, x, y, width }, homes) {
  const taken = [];
  ctx.font = "600 12px sans-serif";
  for (const home of homes.filter((it) => x(it.x) >= 0 && x(it.x) <= width)) {
    const half = ctx.measureText(home.series.name).width / 2 + 4;
    const [left, top] = [Math.min(Math.max(x(home.x), half), width - half), y(home.y) - NAME_HEIGHT];
    if (taken.some((it) => Math.abs(it.left - left) < it.half + half && Math.abs(it.top - top) < NAME_HEIGHT)) continue;
    taken.push({ left, top, half });
    ctx.fillStyle = "#ffffffd9";
    ctx.fillRect(left - half, top - NAME_HEIGHT / 2, 2 * half, NAME_HEIGHT);
    ctx.fillStyle = COLOURS.ink;
    ctx.fillText(home.series.name, left, top);
  }
}
