// What only the console has in its masthead: the customer report, and signing in and out.

import { button, element } from "../shared/dom.js";
import { DAY } from "../shared/format.js";
import { field, openForm } from "./dialog.js";
import { fleetClock } from "./overview.js";
import { known, source } from "./source.js";

function askForReport() {
  const end = known.fleet.until ?? Date.now();
  const [from, to] = [end - 29 * DAY, end].map((time) => fleetClock().field(time).slice(0, 10));
  const groups = [...new Set(known.fleet.units.map((unit) => unit.group))].sort();
  const choices = groups.map((value) => element("option", { value }, value));
  openForm({
    title: "A report for a customer",
    guide: "What was found, fixed and saved in a period, and what is still open, as one file to send.",
    verb: "Download",
    fields: [
      field("First day", { name: "from", type: "date", required: true, value: from }),
      field("Last day", { name: "to", type: "date", required: true, value: to }),
      field("Group", { name: "group" }, "select", element("option", { value: "" }, "The whole fleet"), choices),
    ],
    async submit(query) {
      const href = URL.createObjectURL(await source.report(query));
      element("a", { href, download: `${query.group || known.fleet.name} ${query.from} ${query.to}.html` }).click();
    },
  });
}

export function askForToken(onSignIn) {
  if (document.querySelector("dialog [name=token]")) return;
  const dialog = openForm({
    title: "Sign in",
    guide: "This console asks for one of the server's tokens. It is kept until you close this tab.",
    verb: "Sign in",
    fields: field("Token", {
      name: "token",
      type: "password",
      required: true,
      autocomplete: "off",
      pattern: "\\s*[!-~]+\\s*",
    }),
    async submit({ token }) {
      source.setToken(token.trim());
      await source.session();
      onSignIn();
    },
  });
  dialog.querySelector("[data-cancel]").remove();
}

export function consoleTools() {
  const signOut = () => {
    source.setToken("");
    location.reload();
  };
  return [
    !known.session.can_act && element("span", { class: "flag" }, "Read only"),
    button("Customer report", askForReport),
    source.hasToken() && button("Sign out", signOut),
  ].filter(Boolean);
}
