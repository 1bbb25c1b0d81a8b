// A table that is being set up. It holds only what the player chose, so a new variant changes all else.

import { botName } from "./bots.js";

/** So that no one waits for ever for a friend who has gone. */
export const FRIENDS_TIMER = 90;
export const WITH_FRIENDS = "friends";
const USUAL_TIMERS = { turn_seconds: WITH_FRIENDS, on_timeout: "bot", max_timeouts: 3, idle_seconds: null };

export class Draft {
  game = "uno";
  name = "";
  pace = 1.2;
  skill = "smart";
  chosenTimers = {};
  #presets;
  #byGame = {};

  /** Open presets, such as the inspector's, show every card to everyone: they are not for playing here. */
  constructor(presets) {
    this.#presets = presets.filter(({ access }) => access === "private");
  }

  /** The `preset`, `seats` and `rules` that were chosen for this game. */
  get chosen() {
    return (this.#byGame[this.game] ??= { rules: {} });
  }

  get presets() {
    return this.#presets.filter(({ game }) => game === this.game);
  }

  get preset() {
    return this.presets.find(({ id }) => id === this.chosen.preset) ?? this.presets[0];
  }

  get rules() {
    return { ...this.preset.rules, ...this.chosen.rules };
  }

  get changedRules() {
    return Object.keys(this.chosen.rules).filter((rule) => this.rules[rule] !== this.preset.rules[rule]);
  }

  get seats() {
    const { min, max, default: usual } = this.preset.seats;
    const { teams } = this.rules;
    const fitting = teams ? teams * Math.max(2, Math.ceil(usual / teams)) : usual;
    return Math.min(max, Math.max(min, this.chosen.seats ?? fitting));
  }

  get timers() {
    const ofPreset = Object.entries(USUAL_TIMERS).map(([name, usual]) => [name, this.preset[name] ?? usual]);
    return { ...Object.fromEntries(ofPreset), ...this.chosenTimers };
  }

  request(withFriends) {
    const seats = [{ name: this.name.trim() || "Player A" }];
    while (seats.length < this.seats) {
      const names = seats.map(({ name }) => name);
      seats.push(withFriends ? { vacant: true } : { name: botName(seats.length, names), bot: this.skill });
    }
    const { timers } = this;
    if (timers.turn_seconds === WITH_FRIENDS) timers.turn_seconds = withFriends ? FRIENDS_TIMER : null;
    if (!timers.turn_seconds) timers.max_timeouts = null;
    return { preset: this.preset.id, seats, rules: this.chosen.rules, ...timers, bot_delay: this.pace };
  }
}
