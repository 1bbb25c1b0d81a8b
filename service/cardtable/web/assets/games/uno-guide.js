// How to play UNO: a heading and its sentences for each topic, given a table's rules.

import { counted } from "../ui/controls.js";

const DRAWING = {
  one: "draw one card",
  until_playable: "draw until a card fits",
};
const WILD_DRAW_FOUR = {
  strict: "You may play it only if you hold nothing of the colour in force.",
  free: "You may play it at any time.",
  challenge:
    "It is a bluff if you hold the colour in force, and the next player may challenge: " +
    "a bluffer draws the four, but a mistaken challenger draws six.",
};
const STACKING = {
  same: "Answer a +2 or a +4 with its like, and the total passes on.",
  up: "Answer a +2 or a +4 with its like, or a +2 with a +4, and the total passes on.",
};

export function guide(rules) {
  return [
    [
      "The goal",
      "Be the first to play all your cards.",
      rules.teams > 0 &&
        "You win with your team, as soon as any of you is out of cards. Partners’ hands stay hidden.",
      rules.play_on && "The others then play on for their places, until only one holds cards.",
    ],
    [
      "Your turn",
      "Play a card that matches the top card’s colour or symbol, or a wild card.",
      drawing(rules),
    ],
    [
      "Special cards",
      "Skip passes over the next player, and Reverse turns play round.",
      "A +2 makes the next player draw two and miss a turn. A Wild names the colour.",
      "A Wild +4 does too, and the next player draws four and misses a turn.",
      WILD_DRAW_FOUR[rules.wild_draw_four],
    ],
    [
      "Calling UNO",
      rules.uno_penalty > 0 && [
        "Press UNO! before you play your last card but one, or straight after.",
        `If someone presses Catch first, you draw ${counted(rules.uno_penalty, "card")}.`,
      ],
    ],
    [
      "House rules",
      STACKING[rules.stacking],
      rules.seven_zero && "A 7 swaps your hand with one that you choose, and a 0 passes every hand on.",
      rules.jump_in && "If you hold the top card’s exact twin, you may play it out of turn.",
      rules.last_card === "number" && "Your last card must be a number.",
      rules.opening === "number" && "A round always opens on a number.",
      rules.late_join && "Newcomers may join after the deal.",
    ],
    ["The score", scoring(rules)],
  ];
}

function drawing({ draw, must_play: mustPlay }) {
  if (!(draw in DRAWING)) return "There is no drawing at this table.";
  return mustPlay
    ? `Only if you cannot, ${DRAWING[draw]}. A drawn card that fits must be played.`
    : `Or ${DRAWING[draw]}: if it fits, play it or pass.`;
}

function scoring({ scoring, play_on: playOn, tally, teams, target_score: target }) {
  if (!scoring || playOn) return "There is one round, and no points.";
  const values = "A number counts its value, a wild card 50, and any other 20.";
  const side = teams > 0 ? "team" : "player";
  const ending = {
    lowest: `When a ${side} reaches ${target}, the lowest score wins.`,
    elimination: `A ${side} that reaches ${target} is out, and the last one left wins.`,
  }[tally];
  if (ending)
    return ["Points are bad: each round’s losers add up the cards that they still hold.", values, ending];
  return [
    `A round’s winner scores the cards left in the other ${teams > 0 ? "teams’ " : ""}hands.`,
    values,
    target > 0 ? `The first ${side} to ${target} wins.` : "There is one round.",
  ];
}
