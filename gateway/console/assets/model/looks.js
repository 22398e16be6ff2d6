// The looks of a model's series. Colour, after Okabe and Ito, always goes with a dash or a shape.

import { COLOURS } from "../shared/plot.js";

const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b58500", "#3d9fd6", "#16222e", "#7b3fb0", "#8c564b"];
const SHAPES = ["●", "▲", "■", "✚", "◆", "▼", "✖", "★"];

// Faint series take no colour from the others. Nine colours and eight shapes tell 72 apart.
export function looksOf(series) {
  let next = 0;
  return series.map(({ faint }) => {
    if (faint) return { colour: COLOURS.faint, width: 1, shape: "•" };
    const index = next++;
    const [colour, shape] = [PALETTE, SHAPES].map((choices) => choices[index % choices.length]);
    return { colour, shape, width: 2, dashed: index % 2 === 1 };
  });
}
