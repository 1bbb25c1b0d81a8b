// Names for bots.

const NAMES = ["Owl", "Wren", "Finch", "Heron", "Magpie", "Lark", "Swift", "Kite", "Plover", "Rook", "Tern"];

/** The name that goes with the seat's number, or the next one that no one at the table has. */
export function botName(seatNumber, takenNames) {
  const taken = takenNames.map((name) => name.toLowerCase());
  const inOrder = NAMES.map((_, at) => NAMES[(seatNumber + at) % NAMES.length]);
  return inOrder.find((name) => !taken.includes(name.toLowerCase())) ?? `Bot ${seatNumber + 1}`;
}
