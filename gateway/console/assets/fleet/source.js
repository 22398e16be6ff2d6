// Where the pages get their data: from the file that they are in, or from the console's server.

import { DATA } from "../shared/dom.js";

const TOKEN = "subcool.token";

const file = {
  served: false,
  session: async () => ({ can_act: false }),
  fleet: async () => DATA,
  unit: async (name) => DATA.units.find((unit) => unit.name === name),
};

// The token goes in a header and never in a cookie, so no other site can make a browser send it.
async function ask(path, query = {}, options = {}) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { ...options, headers }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { message } = await response.json().catch(() => ({ message: `the server answered ${response.status}` }));
  throw Object.assign(new Error(message), { status: response.status });
}

const askForJson = async (...request) => (await ask(...request)).json();

const server = {
  served: true,
  session: () => askForJson("session"),
  fleet: () => askForJson("fleet"),
  unit: (name) => askForJson("unit", { name }),
  detail: (name, [from, to]) => askForJson("detail", { name, from: Math.floor(from), to: Math.ceil(to) }),
  report: async (query) => (await ask("report", query)).blob(),
  act(action) {
    const headers = { "content-type": "application/json" };
    return askForJson("actions", {}, { method: "POST", headers, body: JSON.stringify(action) });
  },
  hasToken: () => Boolean(sessionStorage.getItem(TOKEN)),
  setToken: (token) => sessionStorage.setItem(TOKEN, token),
};

export const source = DATA ? file : server;

// What is known now: the fleet, and what this reader may do.
export const known = { fleet: null, session: null };
