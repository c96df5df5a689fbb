// The colours of players and of their pieces.

export interface Paint {
  fill: string;
  ink: string;
}

const NAMED: [name: string, Paint][] = [
  ["Black", { fill: "#20242a", ink: "#fff" }],
  ["White", { fill: "#ffffff", ink: "#20242a" }],
  ["Red", { fill: "#c93a2e", ink: "#fff" }],
  ["Yellow", { fill: "#f2c21b", ink: "#20242a" }],
  ["Green", { fill: "#1d8347", ink: "#fff" }],
  ["Blue", { fill: "#0072b2", ink: "#fff" }],
];
const BY_TURN: Paint[] = [
  { fill: "#0072b2", ink: "#fff" },
  { fill: "#c25000", ink: "#fff" },
];
export const NEUTRAL: Paint = { fill: "#5b6773", ink: "#fff" };

export function playerPaint(players: string[], player: string): Paint {
  return NAMED.find(([name]) => name === player)?.[1] ?? BY_TURN[players.indexOf(player)] ?? NEUTRAL;
}

/** A letter is the piece of the one player whose name begins with it, or else of such a colour. */
export function piecePaint(players: string[], piece: string): Paint | undefined {
  if (!/^[A-Za-z]$/.test(piece)) {
    return undefined;
  }
  const owners = players.filter((player) => player.startsWith(piece));
  if (owners.length === 1) {
    return playerPaint(players, owners[0]!);
  }
  return NAMED.find(([name]) => name.startsWith(piece))?.[1] ?? NEUTRAL;
}
