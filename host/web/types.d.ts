// The page's own types. What it gets from the host is in `host.d.ts`.

/** A figure of the contract; `null` where the log cannot tell. */
type Value = number | string | boolean | null;
type Figures = Record<string, Value | undefined>;
type Kind = "shot" | "roast";
type Column = Float32Array | Float64Array | number[];

interface Finding {
  name: string;
  severity: "info" | "warning";
  at?: number;
  message: string;
  evidence: Figures;
  /** The installed detector that found it. */
  source?: string;
}

/** A shot or a roast, with what the components made of it. */
interface Log {
  kind: Kind;
  time: Column;
  channels: Record<string, Column | undefined>;
  details: Figures;
  groups: Record<string, Figures | undefined>;
  annotations: Record<string, Figures | undefined>;
  /** Why a figure is `null`, by `group.name`. */
  reasons: Record<string, string | undefined>;
  phases: Figures[];
  findings: Finding[];
  warnings: string[];
  /** The component that analysed it. */
  producedBy: string;
}

/** A log under the name that the page shows. */
interface Entry {
  key?: string;
  name: string;
  log: Log;
}

/** A file, or a shot of the library, that has not been read yet. */
interface Source {
  /** A source with a key is opened once. */
  key?: string;
  name: string;
  read(): Promise<ArrayBuffer>;
  /** What is known of it beyond its bytes. */
  details?: Figures;
}

interface CompiledPart extends Omit<Part, "glue" | "cores"> {
  cores: Record<string, WebAssembly.Module>;
  /** It is one of the payload's `addingDetectors`. */
  addsFindings: boolean;
}

type Outcome = { log: Log } | { error: string };
type Span = [from: number, to: number];

/** Something measured over time, and how it is drawn. */
interface Quantity {
  channel: string;
  label: string;
  unit: string;
  /** A custom property of the style sheet. */
  color: string;
  target?: string;
  right?: boolean;
  filled?: boolean;
  thin?: boolean;
  /** Zero means that there is no value. */
  sparse?: boolean;
  /** Rare spikes run off the panel instead of flattening the rest. */
  spiky?: boolean;
  /** Before the turning point and after the drop it says nothing of the beans. */
  whileRoasting?: boolean;
  /** Off until it is asked for. */
  optional?: boolean;
  /** The axis spans at least this, so that noise looks like noise. */
  leastSpan?: number;
  digits?: number;
}

interface Series {
  quantity: Quantity;
  time: Column;
  /** Subtracted from `time`. */
  origin: number;
  values: Column;
  isTarget: boolean;
  /** Which of the overlaid logs it belongs to. */
  layer: number;
}

interface Panel {
  share: number;
  /** The left axis need not begin at zero. */
  floating?: boolean;
  series: Series[];
}

interface Plot {
  panels: Panel[];
  /** What each overlaid log is called. */
  layers: string[];
  bands: { span: Span; label: string }[];
  marks: { at: number; label: string }[];
  pins: { at: number; label: string; channel: string }[];
  extent: Span;
  /** What is in view before any zoom. */
  home: Span;
  inMinutes: boolean;
}

/** In the worker: the generated bindings of each part, in order. */
declare const GLUE: object[];
