// The turn timer. It ticks by itself, so the table is not drawn again every second.

import { secondsUntil } from "../service/clock.js";
import { h } from "../ui/dom.js";
import { narrate } from "../ui/notices.js";

const HURRY_SECONDS = 5;

export function countdown(snapshot) {
  const isBotsTurn = snapshot.seats.some(({ id, bot }) => bot && id === snapshot.active);
  if (!snapshot.deadline || isBotsTurn) return null;
  const { text, share } = reading(snapshot);
  return h("span.countdown", { role: "timer", "aria-label": "Time left", vars: { share } }, text);
}

/** Gives a function that stops it. */
export function runCountdown(currentSnapshot) {
  let warnedOf;
  const timer = setInterval(() => {
    const snapshot = currentSnapshot();
    const dial = document.querySelector(".countdown");
    if (!dial || !snapshot?.deadline) return;
    const { seconds, text, share } = reading(snapshot);
    const isLate = seconds <= HURRY_SECONDS;
    dial.firstChild.data = text;
    dial.style.setProperty("--share", share);
    dial.classList.toggle("late", isLate);
    if (isLate && snapshot.you && snapshot.active === snapshot.you && warnedOf !== snapshot.deadline) {
      warnedOf = snapshot.deadline;
      narrate("Your time is nearly up.");
    }
  }, 200);
  return () => clearInterval(timer);
}

function reading({ deadline, turn_seconds: allowed }) {
  const seconds = Math.min(secondsUntil(deadline), allowed);
  const [unit, length] = seconds > 5940 ? ["h", 3600] : seconds > 99 ? ["m", 60] : ["s", 1];
  return { seconds, text: `${Math.ceil(seconds / length)}${unit}`, share: seconds / allowed };
}
