// What the host sends. The Go side is in overview.go, history.go, step.go, detail.go and stream.go; times are in seconds.

interface Session {
  id: string;
  owner: string;
  created_at: number;
  last_activity: number;
  active_tasks: number;
  has_desktop: boolean;
  taken_over: boolean;
  hindrance?: { kind: "queued" | "starting" | "failed"; text: string };
  steps: number;
  failures: number;
  failing: boolean;
  last_error?: string;
  held?: string[];
  ended_at?: number;
  reason?: string;
  died?: boolean;
  recording?: string;
}

interface PluginState {
  name: string;
  scope: string;
  state: string;
  tools: string[];
  restarts: number;
  last_error: string;
  warnings: string[];
}

interface Overview {
  owner: string;
  version: string;
  program: string;
  open: boolean;
  sessions: Session[];
  all_sessions: number;
  max_sessions: number;
  pool: { max: number; in_use: number; warm: number; waiting: number };
  plugins: PluginState[];
  warning: string;
}

/** A call that needs approval, or an agent's question; see inbox.go. */
interface Waiting {
  id: string;
  kind: "approval" | "question";
  owner: string;
  session: string;
  expires: number;
  tool: string;
  text: string;
}

interface Decision {
  type: "approve" | "deny" | "answer";
  id: string;
  text: string;
}

interface Step {
  number: number;
  tool: string;
  about?: string;
  parent?: number;
  started: number;
  duration: number;
  /** Empty for what is no call, such as a take-over. */
  outcome: string;
  error?: string;
  /** In the pixels of a screenshot. */
  points?: Point[];
  recorded?: boolean;
}

/** The rest of a recorded step. Pictures are given by their names. */
interface Detail {
  number: number;
  facts: [label: string, text: string][];
  arguments: string;
  result: string;
  points?: Point[];
  before?: string;
  after?: string;
  images?: string[];
}

/** Where a trace gets what its list of steps leaves out. */
interface Source {
  /** Only the latest request need be answered. */
  detail(step: number): Promise<Detail>;
  /** Returns an address for an img. */
  picture(name: string): Promise<string>;
}

/** A session or a recording, and a step of it. What is not known is empty or 0. */
interface Place {
  id: string;
  owner: string;
  born: number;
  recording: string;
  step: number;
}

interface Point {
  x: number;
  y: number;
}

interface Frame {
  size: [number, number];
  /** The size of a screenshot. */
  shot: [number, number];
  patches: [number, number][] | null;
  lengths: number[];
  title: string;
  clicks?: Point[];
}

/** A text message has one of these. */
interface Message {
  now?: number;
  overview?: Overview;
  session?: Session;
  steps?: Step[];
  detail?: Detail;
  recordings?: Session[];
  inbox?: Waiting[];
  control?: boolean;
  notice?: string;
  problem?: string;
}

/** Something that the person did; see driver.go. */
interface Action {
  type: "move" | "down" | "up" | "wheel" | "keydown" | "keyup" | "text" | "paste" | "release" | "focus";
  x?: number;
  y?: number;
  button?: number;
  dx?: number;
  dy?: number;
  key?: string;
  text?: string;
}

/** What fills the page. */
interface View {
  element: HTMLElement;
  /** Takes the host's state, when that changes and once a second. */
  update?(state: Overview): void;
  close?(): void;
}
