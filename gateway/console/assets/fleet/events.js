// What happened to incidents and units, and what people did.

import { element } from "../shared/dom.js";

// `subject` says what the event is about, where the list does not.
export function eventItem({ time, kind, headline, text, by, note }, clock, subject) {
  const said = [
    subject,
    subject && " ",
    element("b", {}, headline),
    by && element("span", { class: "by" }, ` · ${by}`),
  ];
  const when = element("time", { datetime: new Date(time).toISOString() }, clock.instant(time));
  return element(
    "li",
    { "data-kind": kind },
    element("div", {}, said, text && element("p", {}, text), note && element("q", {}, note)),
    when,
  );
}
