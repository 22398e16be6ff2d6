// What people can do with an incident or a unit in the console.

import { button, element } from "../shared/dom.js";
import { DAY } from "../shared/format.js";
import { field, openForm } from "./dialog.js";
import { known, source } from "./source.js";
import { clockOf } from "./states.js";

const NAME = "subcool.name";

const ACTIONS = {
  acknowledge: { verb: "Acknowledge", guide: "Says that someone has seen it and will deal with it." },
  repaired: {
    verb: "Mark repaired",
    guide: "The readings after this time decide: it ends as fixed, or comes back if the fault is still there.",
    asks: ["at", "fault"],
  },
  confirm: {
    verb: "Confirm",
    guide: "Says that the fault is real, and what it is. This improves the naming of faults on the unit's siblings.",
    asks: ["fault"],
  },
  shelve: { verb: "Shelve", guide: "Moves it down the work list until a date.", asks: ["until"] },
  dismiss: { verb: "Dismiss", guide: "Ends it as no fault. The same evidence will not raise it again; worse will." },
  note: { verb: "Add a note" },
  serviced: {
    verb: "Record a service",
    guide: "Evidence from before this time no longer counts.",
    asks: ["at"],
  },
};

function fieldFor(name, clock, incident) {
  const now = clock.field(Date.now());
  if (name === "at") {
    return field(`When (${clock.zone})`, { name, type: "datetime-local", required: true, value: now, max: now });
  }
  if (name === "until") {
    const [min, value] = [1, 14].map((days) => clock.field(Date.now() + days * DAY).slice(0, 10));
    return field("Until", { name, type: "date", required: true, min, value });
  }
  const choices = known.session.faults.map((value) => element("option", { value }));
  const value = incident.fault_key === "unknown" ? "" : incident.fault_key;
  return [field("The true fault", { name, list: "faults", value }), element("datalist", { id: "faults" }, choices)];
}

function askFor(action, unit, incident) {
  const { verb, guide, asks = [] } = ACTIONS[action];
  const clock = clockOf(unit);
  const name = localStorage.getItem(NAME);
  openForm({
    title: [unit.name, incident?.fault].filter(Boolean).join(": "),
    guide,
    verb,
    fields: [
      asks.map((asked) => fieldFor(asked, clock, incident)),
      field("Your name", { name: "by", required: true, autocomplete: "name", maxlength: 60, value: name }),
      field("Note", { name: "note", rows: 3, maxlength: 1300, required: action === "note" }, "textarea"),
    ],
    async submit({ at, until, ...said }) {
      const instant = (text) => text && new Date(clock.parse(text)).toISOString();
      const subject = incident ? { id: incident.id } : { unit: unit.name };
      await source.act({ action, ...subject, ...said, at: instant(at), until: instant(until) });
      localStorage.setItem(NAME, said.by);
      dispatchEvent(new CustomEvent("acted", { detail: unit.name }));
    },
  });
}

// Nothing, for a reader who may not act.
export function actionButton(action, unit, incident) {
  const attributes = { class: "act", "data-key": `${action} ${incident?.id}` };
  return known.session.can_act && button(ACTIONS[action].verb, () => askFor(action, unit, incident), attributes);
}

export function incidentActions(unit, incident) {
  const whileOpen = [incident.state === "new" && "acknowledge", "repaired", "confirm", "shelve", "dismiss"];
  const offered = [...(incident.end == null ? whileOpen : []), "note"].filter(Boolean);
  return offered.map((action) => actionButton(action, unit, incident));
}
