// One way to handle a chart by mouse, pen and finger: point to read, drag to choose a part, pinch to zoom.

const LEAST_DRAG = 8;

// Places are given as shares of `surface`, from its top left corner. With `flat`, only left and right count. A chart
// that cannot zoom gives `point` alone.
export function watchGestures(surface, { flat, point, leave, choose, scale, reset }) {
  const pressed = new Map();
  const frame = surface.appendChild(document.createElement("div"));
  frame.className = "chosen";
  let drag = null;

  const placeOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    const within = (share) => Math.max(0, Math.min(1, share));
    return [within((clientX - left) / width), within((clientY - top) / height)];
  };
  const boxOf = (event) => {
    const [[x0, y0], [x1, y1]] = [placeOf(drag), placeOf(event)];
    return [[Math.min(x0, x1), Math.max(x0, x1)], flat ? [0, 1] : [Math.min(y0, y1), Math.max(y0, y1)]];
  };
  const isDragging = (event) =>
    drag &&
    choose &&
    Math.abs(event.clientX - drag.clientX) > LEAST_DRAG &&
    (flat || Math.abs(event.clientY - drag.clientY) > LEAST_DRAG);
  const spread = () => {
    const [first, second] = pressed.values();
    return Math.max(1, Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY));
  };
  const release = (event) => {
    pressed.delete(event.pointerId);
    frame.style.cssText = "";
    drag = null;
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
    drag = pressed.size === 1 ? event : null;
    point(placeOf(event));
  });
  surface.addEventListener("pointermove", (event) => {
    if (pressed.size === 2 && pressed.has(event.pointerId)) {
      const before = spread();
      pressed.set(event.pointerId, event);
      const [first, second] = [...pressed.values()].map(placeOf);
      scale?.(before / spread(), [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2]);
    } else if (isDragging(event)) {
      const [[left, right], [top, bottom]] = boxOf(event);
      frame.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    } else {
      point(placeOf(event));
    }
  });
  // Otherwise a quick drag also counts as a fling, and the browser swallows the next tap to stop it.
  const isZooming = (event) => pressed.size === 2 || isDragging(event.touches[0]);
  surface.addEventListener("touchmove", (event) => event.cancelable && isZooming(event) && event.preventDefault());
  surface.addEventListener("pointerup", (event) => {
    if (isDragging(event)) choose(boxOf(event));
    release(event);
  });
  surface.addEventListener("pointercancel", release);
  // A finger leaves as soon as it lifts, and what it touched should stay readable.
  surface.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && leave?.());
  surface.addEventListener("dblclick", reset);
}

// The value at a share of the way along `range`.
export function along([from, to], share) {
  return from + share * (to - from);
}

// `range` made `factor` times as wide, with the value at `share` staying in its place.
export function scaled(range, factor, share = 0.5) {
  return [along(range, share * (1 - factor)), along(range, share + (1 - share) * factor)];
}
