// A page laid over the table, such as How to play. `picks.sheet` names the one that is open.

import { button } from "./controls.js";
import { h } from "./dom.js";

export function sheet(view, heading, content) {
  const { sheet: name } = view.picks;
  const close = () => {
    view.pick({ sheet: null });
    document.querySelector(`[data-opens="${name}"]`)?.focus({ preventScroll: true });
  };
  return h(
    "div.veil",
    { onclick: (event) => event.target === event.currentTarget && event.detail < 2 && close() },
    h(
      "div.sheet",
      { role: "dialog", "aria-labelledby": "sheet-heading" },
      h("h2", { id: "sheet-heading" }, heading),
      button("Close", close, { class: "small", "data-escape": true }),
      h(
        "div.scrolls",
        { tabindex: 0, role: "group", "aria-labelledby": "sheet-heading", "data-grab": name },
        content,
      ),
    ),
  );
}

/** The props of a button that opens the sheet. */
export function opens(view, name, label) {
  return {
    type: "button",
    title: label,
    "aria-label": label,
    "aria-haspopup": "dialog",
    "data-opens": name,
    onclick: () => view.pick({ sheet: name }),
  };
}
