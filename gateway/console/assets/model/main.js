// Draws the charts of a model's page.

import { DATA, element } from "../shared/dom.js";
import { lineChart } from "./lines.js";
import { PointsChart } from "./points.js";

document.querySelectorAll("[data-chart]").forEach((figure, index) => {
  const chart = DATA[index];
  const columns = Math.min(2, figure.parentElement.children.length);
  figure.append(
    element("div", {}, chart.style.lines ? lineChart(chart, columns) : new PointsChart(chart, columns).nodes),
  );
});
