// How a layer's values are painted. A mean is level across its span, and a line joins only readings that follow one
// another, so nothing is drawn that was not read or worked out.

// `value` gives the value at an index, or null.
export function paintTrace({ ctx, x, y }, layer, indexes, value, { colour, width = 1.5, dashed, shift = 0 }) {
  const at = (time) => x(time + shift);
  const isRoomy = at(layer.usualStep) - at(0) > 7;
  const dots = new Path2D();
  ctx.beginPath();
  for (const index of indexes) {
    if (value(index) == null) continue;
    const [left, top] = [at(layer.times[index]), y(value(index))];
    const isJoined = index > indexes[0] && value(index - 1) != null && layer.follows(index);
    if (isJoined) ctx.lineTo(left, top);
    else ctx.moveTo(left, top);
    if (layer.width) ctx.lineTo(Math.max(left + 0.5, at(layer.end(index))), top);
    else if (!dashed && (isRoomy || !isJoined)) dots.rect(left - 1.5, top - 1.5, 3, 3);
  }
  ctx.setLineDash(dashed ? [4, 3] : []);
  Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: width, lineJoin: "round" });
  ctx.stroke();
  ctx.fill(dots);
}

// `bounds` gives the least and the greatest value at an index, or null.
export function paintBand({ ctx, x, y }, layer, indexes, bounds, { colour }) {
  const offset = layer.width ? 0 : layer.usualStep / 2;
  ctx.beginPath();
  for (const index of indexes) {
    const [low, high] = bounds(index) ?? [];
    if (low == null || high == null) continue;
    const [left, right] = [x(layer.times[index] - offset), x(layer.end(index) - offset)];
    ctx.rect(left, y(high) - 1, right - left, y(low) - y(high) + 2);
  }
  ctx.fillStyle = colour;
  ctx.fill();
}

// A ribbon along the foot of a chart, as dark as `percents` are high.
export function paintRibbon({ ctx, x, height }, layer, indexes, percents, { colour }) {
  ctx.fillStyle = colour;
  for (const index of indexes) {
    const left = x(layer.times[index]);
    ctx.globalAlpha = (percents[index] ?? 0) / 100;
    ctx.fillRect(left, height - 4, x(layer.end(index)) - left, 4);
  }
  ctx.globalAlpha = 1;
}

export function paintIncidents({ ctx, x, width, height }, incidents, { colour, edge }) {
  ctx.beginPath();
  for (const { start, end } of incidents) {
    const [left, right] = [Math.max(-1, x(start)), end == null ? width : Math.min(width, x(end))];
    if (right > left) ctx.rect(left, 0, right - left, height);
  }
  ctx.fillStyle = colour;
  ctx.fill();
  ctx.fillStyle = edge;
  for (const { start } of incidents) ctx.fillRect(x(start), 0, 1, height);
}
