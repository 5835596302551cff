// What the page reads of the tools' replies.

interface ShotRow {
  id?: number | string;
  library_id: string;
  date?: string;
  profile?: string;
  time_s?: number;
  coffee?: string;
  dose_g?: number;
  grind?: string;
  yield_g?: number;
  rating?: number;
  balance?: string;
  taste?: Record<string, number>;
  notes?: string;
  findings?: string[];
  no_trace?: string;
  simulated?: boolean;
}

interface ShotSearch {
  shots: ShotRow[];
  total: number;
  next_offset?: number;
  coffees?: string[];
  current_bag?: { coffee: string };
  machine_offline?: string;
}

interface Advice {
  change: string;
  summary: string;
  confidence: string;
  evidence: { basis: string; text: string; source?: string }[];
  draft?: { status: string; message: string };
}

interface RoasterStatus {
  state:
    | "idle"
    | "roasting"
    | "stopping"
    | "stopped"
    | "stopped_with_beans"
    | "held"
    | "cooling"
    | "running_on"
    | "fans_left_on"
    | "unknown";
  readings: Figures | null;
  warning: string | null;
  cooling_s: number;
  simulated: boolean;
}

interface Draft {
  id: number;
  created: string;
  title: string;
  changes: string[];
  reason: string;
  machine: string;
  failure: string | null;
}
