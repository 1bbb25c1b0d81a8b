// The faces of Skip-Bo's cards, and its piles. A pile is `{label, cards, top}`, ready to be a picture or a button.

import { emptyPlace } from "../ui/cards.js";
import { counted } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

export const MOST_SPREAD = 4;

/** On a building pile, a wild card shows the number that it `standsFor`. */
export function face({ value }, props, standsFor) {
  const number = value ?? standsFor;
  return h(
    "span.card.skipbo",
    {
      "aria-hidden": true,
      class: value ? `band-${Math.ceil(value / 4)}` : "wild",
      vars: { value: number ?? 12 },
      ...props,
    },
    h("span.corner", null, value ?? icon("star")),
    h("span.dial", null, h("span", null, number ?? icon("star"))),
    !value && h("span.word", null, "wild"),
  );
}

export function moving(card, standsFor) {
  return face(card, { key: card.id, "data-card": card.id }, standsFor);
}

export function stockPile({ count, top }) {
  const label = top ? `Stock: ${top.label} on top of ${counted(count, "card")}` : "Stock: empty";
  const size = h("span.caption", null, h("span", null, "Stock "), h("b", null, count));
  return { top, label, cards: [top ? moving(top) : emptyPlace(""), size] };
}

export function discardPile({ count, top, cards }, at) {
  const label = `Discard pile ${at + 1}: ${top ? cards.map((card) => card.label).join(" over ") : "empty"}`;
  const spread = cards
    .slice(0, MOST_SPREAD)
    .reverse()
    .map((card) => moving(card));
  const depth = count > 1 && h("span.depth", { class: count > MOST_SPREAD && "deep" }, count);
  return { top, label, cards: [h("span.spread", null, top ? spread : emptyPlace("")), depth] };
}
