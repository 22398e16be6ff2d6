import { COLOURS } from "../shared/plot.js";

// Each thing on a unit's charts looks the same in the charts and in their key.
export const LOOKS = {
  measured: { colour: COLOURS.ink, width: 1.5 },
  fine: { colour: COLOURS.ink, width: 1 },
  coarse: { colour: "#7d8a98", width: 1.5 },
  spread: { colour: "#16222e38", width: 12 },
  expected: { colour: COLOURS.blue, width: 1, dashed: true },
  healthy: { colour: "#1560b02e", width: 12 },
  siblings: { colour: "#e0a10059", width: 12 },
  past: { colour: "#00876c", width: 1.5, dashed: true },
  incident: { colour: "#c0272d14", edge: COLOURS.red, width: 12 },
  belief: { colour: "#6b3fa0", width: 2 },
  peak: { colour: "#6b3fa024" },
};
