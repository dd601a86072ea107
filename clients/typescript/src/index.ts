import { InvalidInputError } from "./errors.js";
import type { components, operations } from "./schema.js";
import { type Connection, type Request, Transport } from "./transport.js";

export * from "./errors.js";

type Schemas = components["schemas"];
type Body<Name extends keyof operations> =
  NonNullable<operations[Name]["requestBody"]> extends {
    content: { "application/json": infer Fields };
  }
    ? Fields
    : never;
type Query<Name extends keyof operations> = Omit<
  NonNullable<operations[Name]["parameters"]["query"]>,
  "namespace"
>;

export type Added = Schemas["Added"];
export type Answer = Schemas["Answer"];
export type CacheStats = Schemas["CacheStats"];
export type Context = Schemas["Context"];
export type Fact = Schemas["Fact"];
export type Hit = Schemas["Hit"];
export type Link = Schemas["Link"];
export type Memory = Schemas["Memory"];

export interface User {
  /** Whose memories: the namespace. By default it is the `Recall`'s own, or else the store's. */
  userId?: string;
}

export type Options = Connection & User;
/** Without `id` and `source`, the same text is the same memory, which makes a retry safe. */
export type NewMemory = User & Omit<Body<"add">, "id" | "source"> & { content: string };
export type Filters = User & Omit<Body<"search">, "query" | "top_k" | "min_score">;
export type Search = Filters & { query: string; limit?: number; threshold?: number };
/** The JSON results of a SELECT or an ASK, or the Turtle of a CONSTRUCT or a DESCRIBE. */
export type SparqlResults =
  | { head: { vars: string[] }; results: { bindings: Record<string, Term | undefined>[] } }
  | { boolean: boolean }
  | string;
export type Term = {
  type: "uri" | "literal" | "bnode";
  value: string;
  datatype?: string;
  "xml:lang"?: string;
};

/** A store on this machine, or a server. Nothing is started until the first call. */
export class Recall {
  readonly #transport: Transport;
  readonly #userId?: string;

  constructor({ userId, ...connection }: Options = {}) {
    this.#transport = new Transport(connection);
    this.#userId = userId;
  }

  /** Stores a memory, and resolves once it is on disk. */
  async add({ userId, ...memory }: NewMemory): Promise<Added> {
    const isUnrepeatable = "id" in memory || "source" in memory;
    return this.#send(userId, { method: "POST", path: "/api/memories", body: memory, isUnrepeatable });
  }

  /** The best memories. A `threshold` is the least score, from 0 to 1. */
  async search({ userId, limit, threshold, ...search }: Search): Promise<Hit[]> {
    const body = { ...search, top_k: limit, min_score: threshold };
    return (await this.#send<{ results: Hit[] }>(userId, { method: "POST", path: "/api/search", body }))
      .results;
  }

  async get(id: string, { userId }: User = {}): Promise<Memory> {
    return this.#send(userId, { method: "GET", path: place(id) });
  }

  /** Changes a memory, which keeps its id and its old version. */
  async update(id: string, { userId, ...edit }: User & Body<"edit">): Promise<Memory> {
    return this.#send(userId, { method: "PATCH", path: place(id), body: edit });
  }

  /** With `purge`, it resolves once the text has left the store's files. */
  async delete(id: string, { userId, ...query }: User & Query<"delete"> = {}): Promise<void> {
    await this.#send(userId, { method: "DELETE", path: place(id), query, isUnrepeatable: true });
  }

  /** The memories, the latest first. Without a `limit` it is all of them. */
  async getAll({
    userId,
    limit = Number.MAX_SAFE_INTEGER,
    ...filters
  }: User & Query<"list"> = {}): Promise<Memory[]> {
    const query = { ...filters, limit };
    return (await this.#send<Schemas["Listed"]>(userId, { method: "GET", path: "/api/memories", query }))
      .memories;
  }

  async cacheStats({ userId }: User = {}): Promise<CacheStats> {
    return this.#send(userId, { method: "GET", path: "/api/cache" });
  }

  /** Rejects unless the store can be read. */
  async health({ userId }: User = {}): Promise<{ status: "ok" } & Schemas["Stats"]> {
    return {
      status: "ok",
      ...(await this.#send<Schemas["Stats"]>(userId, { method: "GET", path: "/api/stats" })),
    };
  }

  /** Loads the memories and the models, so that the next call need not. */
  async warmup({ userId }: User = {}): Promise<CacheStats> {
    return this.#send(userId, { method: "POST", path: "/api/cache/warm", body: {} });
  }

  /** The answer with its sources. `short_answer` and `answer` are null if there is no record. */
  async ask({ userId, ...body }: Filters & { query: string }): Promise<Answer> {
    return this.#send(userId, { method: "POST", path: "/api/ask", body });
  }

  /** Facts and passages for a prompt, in `text`. Without a query it is a briefing. */
  async context({
    userId,
    maxTokens,
    ...search
  }: Filters & { query?: string; maxTokens?: number } = {}): Promise<Context> {
    return this.#send(userId, {
      method: "POST",
      path: "/api/context",
      body: { ...search, max_tokens: maxTokens },
    });
  }

  /** The facts that hold now, or at a time. With `all`, also those that have ended. */
  async facts({ userId, ...query }: User & Query<"facts"> = {}): Promise<Fact[]> {
    return (await this.#send<{ facts: Fact[] }>(userId, { method: "GET", path: "/api/facts", query })).facts;
  }

  /** The best paths between two entities, or out from one. */
  async findConnections(
    request: User & Omit<Query<"find_connections">, "max_depth"> & { from: string; maxDepth?: number },
  ): Promise<Link[][]> {
    const { userId, maxDepth, ...rest } = request;
    const query = { ...rest, max_depth: maxDepth };
    return (await this.#send<{ paths: Link[][] }>(userId, { method: "GET", path: "/api/connections", query }))
      .paths;
  }

  async sparql({ userId, query, ...rest }: User & { query: string; as_of?: string }): Promise<SparqlResults> {
    return this.#send(userId, { method: "POST", path: "/sparql", query: rest, body: query });
  }

  #send<T>(userId: string | undefined, request: Request): Promise<T> {
    // The server would take it, so a caller's filters could otherwise reach another user.
    if ([request.body, request.query].some((fields) => typeof fields === "object" && "namespace" in fields)) {
      throw new InvalidInputError("there is no argument `namespace`; use `userId`");
    }
    return this.#transport.send({
      ...request,
      query: { ...request.query, namespace: userId ?? this.#userId },
    });
  }
}

function place(id: string): string {
  if (typeof id !== "string" || !id.trim())
    throw new InvalidInputError("the id is empty; give one that `add` returned");
  return `/api/memories/${encodeURIComponent(id)}`;
}
