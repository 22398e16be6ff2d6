// Forms that open over the page.

import { element, prose, stamp } from "../shared/dom.js";
import { format } from "../shared/format.js";

export function field(label, attributes, tag = "input", ...children) {
  return element("label", { class: "field" }, label, element(tag, attributes, children));
}

// Closes once `submit`, which gets the fields' values, has succeeded. Until then it shows why not.
export function openForm({ title, guide, fields, verb, submit }) {
  const dialog = stamp("dialog", { title, guide, fields, verb });
  const [form, alert, send] = ["form", "[role=alert]", "[type=submit]"].map((it) => dialog.querySelector(it));
  dialog.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    send.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      alert.replaceChildren(...prose(format.sentence(error.message)));
      send.disabled = false;
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
