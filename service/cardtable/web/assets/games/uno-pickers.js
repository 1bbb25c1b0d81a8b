// The questions that an UNO card may ask: a colour, or whose hand to take.

import { avatar, nameOf } from "../ui/cards.js";
import { button, counted, once } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { arrowKeys } from "../ui/page.js";
import { colorName } from "./uno-cards.js";
import { find, playsOf, send } from "./uno-moves.js";

export function colorPicker(view) {
  const moves = view.moves.filter((move) => move.type === "color");
  const cancel = find(view, "cancel");
  const choice = (move) => ({ move, class: move.color, label: [icon(move.color), colorName(move.color)] });
  return picker(view, "Choose a colour", moves.map(choice), cancel && (() => view.move(cancel)));
}

export function targetPicker(view) {
  const { seats, state, active } = view.snapshot;
  const choice = (move) => {
    const target = seats.find(({ id }) => id === move.target);
    const cards = h("small", null, counted(state.hands[target.id].count, "card"));
    return { move, class: "target", label: [avatar(target), h("bdi.name", null, nameOf(target)), cards] };
  };
  const heading = active === view.near.id ? "Swap hands with" : "Jump in, and swap with";
  return picker(view, heading, playsOf(view, view.picks.card).map(choice), () => view.pick({ card: null }));
}

function picker(view, heading, choices, cancel) {
  if (!choices.length) return null;
  const isAsked = !(view.picks.card && view.picks.isOffer);
  const option = ({ move, label, ...props }, at) =>
    h(
      "button.option",
      { ...props, type: "button", "data-grab": isAsked && at === 0, onclick: once(() => send(view, move)) },
      label,
    );
  return h(
    "div.picker",
    { key: heading, role: "group", "aria-label": heading },
    h("h2", null, heading),
    h("div.options", { onkeydown: arrowKeys }, choices.map(option)),
    cancel && button("Cancel", cancel, { "data-escape": true }),
  );
}
