// UNO's listed moves, and the choices that a player makes on the way to one.

export const find = (view, type) => view.moves.find((move) => move.type === type);
export const playsOf = (view, id) => view.moves.filter((move) => move.type === "play" && move.card === id);

/** Listed moves call UNO by themselves. Here the player has to remember. */
export function send(view, { uno, ...move }) {
  return view.move(uno && view.picks.uno ? { ...move, uno } : move);
}

/** Drops the choices that the table has moved on from. */
export function keepPicks(view) {
  const { picks, moves } = view;
  return { uno: picks.uno && moves.some((move) => move.uno), ...keepSwap(view) };
}

/**
 * No one waits for a seat that is about to jump in. So a 7 that can do so offers its targets unasked, and takes
 * one press, like any other twin.
 */
function keepSwap({ picks, moves, snapshot, near }) {
  const swaps = moves.filter((move) => move.target);
  const card = swaps.some((move) => move.card === picks.card) ? picks.card : null;
  if (!swaps.length) {
    const isLost = picks.card && picks.offeredOn;
    return { card, offeredOn: null, lostAt: isLost ? snapshot.version : picks.lostAt };
  }
  if (snapshot.active === near.id) return { card: picks.isOffer ? null : card, offeredOn: null };
  const top = snapshot.state.discard.top.id;
  return picks.offeredOn === top ? { card } : { card: swaps[0].card, isOffer: true, offeredOn: top };
}
