export interface Namespaces {
  namespaces: { name: string; memories: number }[];
  default: string;
}

export interface Stats {
  namespace: string;
  memories: number;
  entities: number;
  facts: number;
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
  status: "holds" | "ended" | "denied";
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
