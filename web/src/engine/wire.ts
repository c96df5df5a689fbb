// The questions and replies of the crate `zug-wire`.

/** An integer beyond 2^53 is a `bigint`. */
export type Integer = number | bigint;
export type Value = Integer | boolean | string | Value[];
export type Outcome = "win" | "lose" | "draw";
export type Certainty = "exact" | "proved" | "tested" | "claimed";
export const KINDS = ["outcome", "plies", "grundy", "score", "canonical", "temperature"] as const;
export type Kind = (typeof KINDS)[number];
export type Language = "cpp" | "python" | "rust";

export interface Problem {
  message: string;
  place: { line: number; column: number; length: number } | null;
  notes: string[];
  hint: string | null;
}

export interface Failure {
  kind: "rules" | "input" | "limit" | "false_law" | "cancelled" | "internal";
  text: string;
  problems: Problem[];
  /** Names the advice in the first problem's hint, where each front has its own way to follow it. */
  remedy: string | null;
}

export interface Variable {
  name: string;
  is_param: boolean;
  kind: "int" | "bool" | "text" | "list";
  has_default: boolean;
  /** The variables that its value is worked out from, if it is left without one. */
  sources: string[];
  holds_text: boolean;
}

export interface Extent {
  name: string;
  low: Integer | null;
  high: Integer | null;
  has_open_length: boolean;
}

export interface Description {
  players: [string, string];
  variables: Variable[];
  kinds: Kind[];
  has_laws: boolean;
  problems: Problem[];
}

export interface Move {
  name: string;
  choices: Record<string, Value>;
  part: number;
  player: string;
  gain: Integer;
  label: string;
  description: string;
}

export interface ValuedMove extends Move {
  outcome: Outcome;
  plies: Integer | null;
  score: Integer | null;
  worth: string;
}

/** A move as it is sent. */
export interface Played {
  name: string;
  choices: [string, Value][];
  part: number;
}

export interface Spot {
  panel: number;
  row: number;
  x: number;
  text: string;
  changed_by: number | null;
}

export interface Gesture {
  played: number;
  handles: number[];
  changes: number[];
}

export interface Scene {
  player: string;
  words: string;
  moves: Move[];
  is_complete: boolean;
  panels: { name: string; is_heap: boolean }[];
  spots: Spot[];
  gestures: Gesture[];
  links: [number, number][];
  sides: { down: string | null; across: string | null };
}

export interface Solved {
  answer: {
    outcome: Outcome;
    winner: string | null;
    plies: Integer | null;
    grundy: Integer | null;
    score: Integer | null;
  };
  position: string;
  player: string;
  best: Move | null;
  over: string | null;
  moves: ValuedMove[];
  has_all_moves: boolean;
  is_cut_short: boolean;
  line: Move[];
  end: string | null;
}

export interface GraphNode {
  /** Its state, and then its value. */
  lines: string[];
  sketch: string[];
  outcome: Outcome;
  cut: boolean;
  over: string | null;
}

export interface GraphEdge {
  from: number;
  to: number;
  label: string;
  outcome: Outcome;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  cut: string | null;
  dot: string;
}

export interface Valuation {
  customary: string;
  outcome_class: "L" | "R" | "N" | "P";
  mean: string;
  temperature: string;
  svg: string;
}

export interface Axis {
  name: string;
  low: Integer;
  len: number;
}

export interface Layout {
  axes: Axis[];
  labels: (string | null)[] | null;
}

export interface Discovery {
  law: string | null;
  certainty: Certainty | null;
  scope?: string;
  program?: string;
  remark: string | null;
}

export interface Check {
  verdict: "ok" | "wrong" | "crash" | "timeout";
  thin: string | null;
  text: string;
}

/** For each question: what it says besides its name, and the value of its reply. */
export interface Questions {
  game: [object, Description];
  example: [object, [string, Value][] | null];
  extents: [object, Extent[]];
  scene: [{ played: Played[]; most: number }, Scene];
  solve: [{ value?: Kind; moves?: boolean; line?: number; winner_first?: boolean }, Solved];
  graph: [{ most: number }, Graph];
  endgame: [{ most: number }, (Graph & { after: Move[] }) | null];
  value: [object, Valuation];
  sheet: [{ value: Kind; most: number }, Layout | null];
  rows: [{ value: Kind }, { columns: string[]; rows: Record<string, Value | null>[]; outcomes: Outcome[] }];
  count: [object, Record<Outcome, number>];
  period: [{ value?: Kind }, { period: number | null; text: string }];
  prove: [object, { verdict: "proved" | "refuted" | "unknown"; text: string }[]];
  discover: [{ value?: Kind; emit?: Language; hints?: string[] }, Discovery];
  run: [{ input: string }, string];
  check: [{ seed: number; limit: number }, Check];
}

export type Asked = keyof Questions;

export interface Setup {
  values?: [name: string, given: { typed: string }][];
  turn?: string;
  moves?: Played[];
  reachable?: boolean;
  discover?: boolean;
  without_laws?: boolean;
}

export interface Reply<A extends Asked> {
  value: Questions[A][1];
  certainty: Certainty | null;
  notes: string[];
  bytes: Uint8Array<ArrayBuffer>;
}

/** All that a reply depends on. */
export interface Query<A extends Asked = Asked> {
  name: string;
  rules: string;
  setup: Setup;
  question: { ask: A } & Questions[A][0];
  withZ3?: boolean;
  /** The JavaScript that a check runs. */
  solution?: string;
}
