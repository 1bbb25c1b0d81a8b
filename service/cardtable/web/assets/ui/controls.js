// Buttons and fields.

import { h } from "./dom.js";
import { attempt } from "./notices.js";

/** The second half of a double click is dropped: by then another card or button may be under the pointer. */
export function once(action) {
  return (event) => {
    if (event.detail < 2) press(event.currentTarget, action);
  };
}

/** Until the action has ended, its control shows that it is at work, and cannot be pressed again. */
async function press(control, action) {
  if (control.hasAttribute("aria-busy")) return;
  await attempt(async () => {
    const outcome = action();
    if (!(outcome instanceof Promise)) return;
    control.setAttribute("aria-busy", true);
    await outcome.finally(() => control.removeAttribute("aria-busy"));
  });
}

export function button(label, action, props) {
  return h("button.button", { key: label, type: "button", onclick: once(action), ...props }, label);
}

/** The same, once the player has said yes to the question, if there is one. */
export function askingButton(label, question, action, props) {
  return button(label, () => (!question || confirm(question)) && action(), props);
}

export function field(label, control) {
  return h("label.field", { key: label }, h("span", null, label), control);
}

/** `choices` is a list of `[value, label]`. */
export function select(choices, value, choose, props) {
  const onchange = (event) => choose(choices[event.target.selectedIndex][0]);
  const options = choices.map(([choice, label]) => h("option", { value: String(choice) }, label));
  return h("select", { key: choices.join(), value: String(value), onchange, ...props }, options);
}

export function nameInput(value, props) {
  return h("input", {
    name: "player",
    value,
    maxlength: 64,
    autocomplete: "nickname",
    dir: "auto",
    ...props,
  });
}

export function form(props, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    press(event.submitter ?? event.target, () => submit(event.target.elements, event.submitter));
  };
  return h("form", { ...props, onsubmit }, children);
}

export function brand() {
  return h("span.brand", null, h("img", { src: "assets/icon.svg", alt: "" }), "cardtable");
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

export function duration(seconds) {
  const [unit, length] = UNITS.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return counted(seconds / length, unit);
}

/** "Ann", "Ann and Ben", "Ann, Ben and Cat". Each name keeps its own direction of writing. */
export function listed(names) {
  const joint = (at) => (at === 0 ? "" : at === names.length - 1 ? " and " : ", ");
  return names.map((name, at) => [joint(at), h("bdi", null, name)]);
}
