export interface Namespaces {
  namespaces: { name: string; memories: number }[];
  default: string;
  may_write: boolean;
}

export interface Stats {
  namespace: string;
  memories: number;
  entities: number;
  facts: number;
  backlog: number;
}

export interface Memory {
  id: string;
  content: string;
  created_at: string;
  /** The time zone's name or offset. It is absent for UTC. */
  timezone?: string;
  tags: string[];
  speaker: string | null;
  role?: "user" | "assistant";
  project?: string;
  session: string | null;
}

export const FACTORS = ["semantic", "keyword", "entity", "path", "recency", "frequency"] as const;
export type Factors = Record<(typeof FACTORS)[number], number>;

export interface SearchResult extends Memory {
  score: number;
  factors: Factors;
  passage: string | null;
  replaced_by: string[];
  explanation: { weights: Factors; path: string[]; query?: string };
}

export interface Named {
  id: string;
  name: string;
}

export interface Entity extends Named {
  type: string;
  aliases: string[];
  mentions: number;
}

export interface Edge {
  from: string;
  to: string;
  type: string;
  from_id: string;
  to_id: string;
  status: Status;
  from_day: string | null;
  to_day: string | null;
  memories: string[];
  evidence: Evidence[];
  disputed?: Side[];
}

export type Status = "holds" | "ended" | "denied";

export interface Evidence {
  sentence: string | null;
  day: string;
  source: string | null;
}

/** What one source says in a dispute. */
export interface Side {
  denies: boolean;
  object: string;
  evidence: Evidence;
}

export interface Graph {
  nodes: Entity[];
  edges: Edge[];
  total_nodes: number;
}

export interface Fact {
  subject: string;
  predicate: string;
  object: string;
  /** The last day for a commitment. */
  due?: string;
  status: Status;
  value?: object;
  disputed?: Side[];
  asserted_by?: string[];
  valid_from: string | null;
  valid_to: string | null;
  from_day: string | null;
  to_day: string | null;
  confidence: number;
  memories: string[];
  subject_id: string;
  /** Null when the object is a date, a value or a clause. */
  object_id: string | null;
  asserted: boolean;
  /** In the reply to a retraction: when and why it holds all the same. */
  still_holds?: string;
}

export type TimelineEvent =
  | { event: "said"; at: string; day: string; id: string; content: string }
  | { event: "began" | "ended" | "denied"; at: string; day: string; fact: Fact };

export interface Answer {
  answer: string | null;
  short_answer: string | null;
  citations: { text: string; memory: string; day: string; outdated: boolean; asserted: boolean }[];
  path?: Edge[];
  disputed?: Side[];
}

export interface Review {
  duplicates: [lesser: Entity, kept: Entity][];
  unsure: { fact: Fact; evidence: Evidence[] }[];
  total: number;
}

export interface Correction {
  id: string;
  description: string;
}

export interface Changes {
  began: Fact[];
  ended: Fact[];
  denied: Fact[];
  total_began: number;
  total_ended: number;
  total_denied: number;
  total_new_entities: number;
}

export interface Imported {
  imported: number;
  skipped: number;
  rejected: number;
  corrections: number;
  errors: string[];
}
