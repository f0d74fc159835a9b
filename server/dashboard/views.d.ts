// The members of /v1/views/ that the page reads. docs/openapi.yaml describes them all.

interface Page {
  as_of: number;
  next: number | null;
}

type Standing = "working" | "idle" | "away" | "quarantined" | "revoked";

interface SearchRow {
  search: string;
  unit: string;
  rate: number;
  workers: number;
}

interface Summary {
  as_of: number;
  version: string;
  factor_count: number;
  distinct_factor_count: number;
  units_done: number;
  units_parked: number;
  results_rejected: number;
  volunteers: number;
  jobs: Record<"active" | "paused" | "cancelled" | "complete", number>;
  workers: Record<Standing, number>;
  searches: SearchRow[];
}

interface JobRow {
  id: number;
  search: string;
  title: string;
  unit: string;
  state: "active" | "paused" | "cancelled";
  complete: boolean;
  priority: number;
  progress: number;
  rate: number;
  ghz_days_per_work: number;
  eta_seconds: number | null;
  found: { noun: string; count: number }[];
  double_checked: number;
  units_done: number;
  units_leased: number;
  units_parked: number;
  units_rejected: number;
  ringers_found: number;
  finished_at: string | null;
}

interface Band {
  first: string;
  last: string | null;
  cells: (number[] | null)[];
}

interface Coverage {
  job: number;
  band_axis: string;
  slice_axis: string;
  edges: string[];
  tick_every: number;
  bands: Band[];
}

interface WorkHistory {
  as_of: number;
  begin: number;
  period_seconds: number;
  periods: number;
  work: Record<string, number[]>;
}

interface FindingRow {
  id: number;
  job: number;
  list: string;
  entry: string | Record<string, unknown>;
  found_at: string;
}

interface WorkerRow {
  id: number;
  name: string;
  volunteer: string;
  device: string;
  model: string;
  standing: Standing;
  quarantine: string | null;
  rate: number;
  unit: string;
  units_done: number;
  seen_at: string;
}

interface VolunteerRow {
  id: number;
  rank: number;
  name: string;
  work: number;
  share: number;
  units_done: number;
  workers: number;
  standing: "good" | "quarantined" | "revoked";
}

interface Views {
  summary: Summary;
  map: Coverage;
  history: WorkHistory;
  jobs: Page & { jobs: JobRow[] };
  findings: Page & { findings: FindingRow[] };
  workers: Page & { workers: WorkerRow[] };
  volunteers: Page & { volunteers: VolunteerRow[] };
}
