// All that the reader has chosen is in the address, so it outlasts a reload and can be sent to a colleague.

export const address = {
  get: (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "",

  // The present address with `changes`, of which empty ones remove their names.
  with(changes) {
    const choices = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes)) {
      if (value) choices.set(name, value);
      else choices.delete(name);
    }
    return `#${choices}`;
  },

  // Changes it with no step for the Back button.
  set: (changes) => history.replaceState(null, "", address.with(changes)),

  ofFleet: () => address.ofUnit({}),
  ofUnit: ({ name }) => address.with({ unit: name, order: null, from: null, to: null }),
};
