// Shows the page that the address names, and in the console keeps it up to date.

import { address } from "./fleet/address.js";
import { fleetClock, showOverview } from "./fleet/overview.js";
import { known, source } from "./fleet/source.js";
import { askForToken, consoleTools } from "./fleet/tools.js";
import { element, prose } from "./shared/dom.js";
import { format, MINUTE } from "./shared/format.js";
import { unitPage } from "./unit/page.js";
import { workOrder } from "./unit/work-order.js";

const [fleetView, unitView, problem] = ["fleet", "unit", "problem"].map((id) => document.getElementById(id));
// The unit's page that is open, and where the reader was in the fleet's before it.
let opened = null;
let place = null;
let latestVisit = 0;

function showProblem(text) {
  problem.replaceChildren(...prose(format.sentence(text)));
  problem.hidden = !text;
}

function report(error) {
  if (error.status === 401 || (error.status === 403 && !known.fleet)) askForToken(refresh);
  else showProblem(error.message);
}

function whereTheReaderIs() {
  const focused = document.activeElement;
  return { top: scrollY, section: focused.closest("section[id]")?.id, key: focused.dataset.key };
}

// Pages are drawn anew, so what had the focus is found again by its key.
function returnTo({ top, section, key }, view) {
  const scope = (section && document.getElementById(section)) || view;
  const focused = [...scope.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
  focused?.focus({ preventScroll: true });
  scrollTo(0, top);
}

async function pageOf(name) {
  const unit = await source.unit(name);
  if (!unit) throw new Error(`there is no unit \`${name}\``);
  const incident = unit.incidents.find(({ id }) => id === address.get("order"));
  return incident ? workOrder(unit, incident) : unitPage(unit);
}

// With `stay`, the page is only renewed, and the reader keeps their place.
async function visit({ stay }) {
  const { units } = known.fleet;
  const name = !source.served && units.length === 1 ? units[0].name : address.get("unit");
  const thisVisit = ++latestVisit;
  const page = name ? await pageOf(name).catch(report) : null;
  if (thisVisit !== latestVisit || (stay && opened && !page)) return page?.destroy();

  const here = whereTheReaderIs();
  if (!opened) place = here;
  opened?.destroy();
  opened = page;
  unitView.replaceChildren(page?.node ?? "");
  unitView.hidden = !page;
  fleetView.hidden = Boolean(page);
  document.title = `${page ? name : known.fleet.name} · Subcool`;
  if (!page) showOverview();
  if (page && !stay) unitView.querySelector("h1").focus({ preventScroll: true });
  returnTo(page ? (stay ? here : { top: 0 }) : place, page ? unitView : fleetView);
}

function showMasthead() {
  const { name, simulated, until } = known.fleet;
  const parts = [
    element("span", {}, name),
    simulated && element("span", { class: "flag" }, "Simulated data"),
    element("span", { id: "until" }, until != null && `Readings up to ${fleetClock().instant(until)}`),
    ...(source.served ? consoleTools() : []),
  ];
  document.getElementById("about").replaceChildren(...parts.filter(Boolean));
}

async function refresh() {
  try {
    const session = await source.session();
    showProblem(session.problem ?? "");
    if (known.fleet && session.version === known.session.version && session.can_act === known.session.can_act) return;
    const stay = Boolean(known.fleet);
    Object.assign(known, { fleet: await source.fleet(), session });
    showMasthead();
    await visit({ stay });
  } catch (error) {
    report(error);
  }
}

function refreshIfIdle() {
  if (!document.hidden && !document.querySelector("dialog")) refresh();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  showProblem(known.session?.problem ?? "");
  if (known.fleet) visit({ stay: false });
});
addEventListener("acted", refresh);
if (source.served) {
  setInterval(refreshIfIdle, MINUTE);
  document.addEventListener("visibilitychange", refreshIfIdle);
}
refresh();
