// How each game is drawn. A game gives its `title`, `blurb`, `sample` cards, `ruleFields` and card `face`,
// and draws the `seat`s across the table, the `middle` and the near seat's `dock` from a view (see board.js).
// It words the `prompt`, the `guide` and the `recap` of a seat's moves, and says in `keepPicks` which choices
// outlast a change. `alerts`, `badgeOf` and `sheet` are optional.

import * as skipbo from "./skipbo.js";
import * as uno from "./uno.js";

export const GAMES = { uno, skipbo };
