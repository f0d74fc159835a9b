// The members of /v1/views/, /v1/numbers/ and /v1/about that the page reads. docs/openapi.yaml describes them all.

interface Page {
  as_of: number;
  next: number | null;
  total?: number;
}

interface About {
  title: string | null;
  about: string | null;
  contact: string | null;
  version: string;
  private: boolean;
  downloads: { name: string; bytes: number; sha256: string }[];
}

interface Advice {
  cause: string;
  since: string | null;
  cure: string;
  command: string | null;
}

interface Trouble extends Advice {
  kind: "ledger" | "disk" | "parked" | "no workers" | "quarantined" | "silent";
  job?: number;
  title?: string;
  worker?: string;
  device?: string;
  volunteer?: string;
}

interface Finder {
  volunteer: string | null;
  worker: string | null;
}

interface Factor extends Finder {
  factor: string;
  found_at: string | null;
  imported: boolean;
}

interface SearchedRange {
  from: string;
  below: string;
  search?: string;
  row_name?: string;
  row?: number;
  k_from?: string;
  k_below?: string;
}

interface NumberReport {
  number: string;
  prime: boolean;
  factors: Factor[];
  searched: SearchedRange[];
  imported?: SearchedRange[];
  searched_below: string | null;
  searched_bits: number | null;
  imported_below: string | null;
  imported_bits: number | null;
  reached_below: string | null;
  reached_bits: number | null;
  jobs_to_come: { id: number; title: string; state: string }[];
}

type Standing = "working" | "idle" | "silent" | "away" | "quarantined" | "revoked";

interface SearchRow {
  search: string;
  unit: string;
  rate: number;
  workers: number;
  ghz_days: number;
  ghz_days_a_day: number;
}

interface Summary {
  as_of: number;
  version: string;
  distinct_factor_count: number;
  credit_search: string;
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
  found: { list: string; noun: string; count: number }[];
  double_checked: number;
  units_done: number;
  units_leased: number;
  units_parked: number;
  units_rejected: number;
  ringers_found: number;
  checks_leased: number;
  checks_waiting: number;
  work: number;
  work_done: number;
  work_reused: number;
  work_checked_by_same_link: number;
  added_at: string;
  finished_at: string | null;
  exact: boolean;
}

interface WindowReport {
  count: string;
  without_factor: string;
  first_without_factor: string[];
  searched: SearchedRange[];
}

interface JobDetails extends JobRow {
  parked: { begin: string; end: string; reason: string | null }[];
  levels?: { bits: number; numbers: number }[];
  numbers_ended?: number;
  offsets?: WindowReport;
}

interface OffsetRow {
  offset: string;
  number: string;
  factor_count: number;
  smallest: Factor | null;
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
  worked: Record<string, number[]>;
}

interface FindingRow extends Finder {
  shortened: boolean;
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
  trouble: Advice | null;
  rate: number;
  unit: string;
  units_done: number;
  seen_at: string;
}

interface Credit {
  rank: number;
  work: number;
  ghz_days: number;
  finds: number;
}

interface VolunteerRow extends Credit {
  id: number;
  name: string;
  standing: string;
  exact: boolean;
}

interface VolunteerDetails {
  name: string;
  standing: string;
  units_done: number;
  credits: { search: string; unit: string; all: Credit; week: Credit }[];
}

interface Views {
  summary: Summary;
  trouble: { as_of: number; troubles: Trouble[]; more_workers: number };
  map: Coverage;
  history: WorkHistory;
  job: JobDetails;
  volunteer: VolunteerDetails;
  numbers: { numbers: NumberReport[] };
  jobs: Page & { jobs: JobRow[] };
  offsets: Page & { offsets: OffsetRow[] };
  findings: Page & { findings: FindingRow[] };
  workers: Page & { workers: WorkerRow[] };
  volunteers: Page & { volunteers: VolunteerRow[] };
}
