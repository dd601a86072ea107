// HTTP to a server or to a local store, with kept connections and safe retries.

import http from "node:http";
import https from "node:https";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  AccessError,
  InvalidInputError,
  type MemlaceError,
  NotFoundError,
  StoreError,
  UnavailableError,
} from "./errors.js";
import { socketOf } from "./local.js";

export interface Connection {
  /** The folder of a store on this machine. By default it is `MEMLACE_PATH`, or the command's usual one. */
  path?: string;
  /** A server to use instead. Without a `path`, it is `MEMLACE_URL` by default. */
  url?: string;
  /** The server's token; `MEMLACE_TOKEN` by default. */
  token?: string;
  /** For how many milliseconds to wait for a reply; ten minutes by default, as a first call may fetch models. */
  timeout?: number;
}

export interface Request {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  query?: object;
  /** JSON, or else a SPARQL query. */
  body?: object | string;
  /** Making it twice would not leave the store, and the reply, as making it once does. */
  isUnrepeatable?: boolean;
}

/** The milliseconds to wait before each further try. */
const PAUSES = [100, 500, 2000];
/** An idle connection is dropped well before the server would close it. */
const KEPT = { keepAlive: true, timeout: 4000 };
const AGENTS = { "http:": new http.Agent(KEPT), "https:": new https.Agent(KEPT) };
const ERRORS: Record<number, typeof MemlaceError> = {
  401: AccessError,
  403: AccessError,
  404: NotFoundError,
  502: UnavailableError,
  503: UnavailableError,
  504: UnavailableError,
};

/** A request that can safely be made again. */
class Interrupted extends Error {}
class TimedOut extends Error {}

type Reply = { status: number; type: string; body: string };

export class Transport {
  readonly #url?: URL;
  readonly #folder?: string;
  readonly #timeout: number;
  readonly #headers: Record<string, string> = {
    accept: "application/sparql-results+json, text/turtle, */*;q=0.1",
  };

  constructor({ path, url, token, timeout = 600_000 }: Connection) {
    this.#timeout = timeout;
    const address = url ?? (path === undefined ? process.env.MEMLACE_URL || undefined : undefined);
    if (address === undefined) {
      if (token) throw new InvalidInputError("a token is for a server; give its `url` too");
      this.#folder = path && resolve(path);
      return;
    }
    if (path) throw new InvalidInputError("a server has its own path; leave that out");
    this.#url = URL.canParse(address) ? new URL(address) : undefined;
    if (!this.#url || !(this.#url.protocol in AGENTS) || this.#url.username) {
      throw new InvalidInputError(
        "the url cannot be used; write it as http://HOST:PORT, and give a token by itself",
      );
    }
    const secret = (token ?? process.env.MEMLACE_TOKEN)?.trim();
    if (/[^ -~]/.test(secret ?? ""))
      throw new InvalidInputError("the token has characters that no token has; copy it again");
    if (secret) this.#headers.authorization = `Bearer ${secret}`;
  }

  /** The reply's JSON, or its text if it is Turtle. */
  async send<T>(request: Request): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.#try(request);
      } catch (error) {
        if (!(error instanceof Interrupted)) throw error;
        if (tries === PAUSES.length) throw new UnavailableError(error.message, { cause: error.cause });
        await sleep(PAUSES[tries]);
      }
    }
  }

  async #try<T>(request: Request): Promise<T> {
    const name = this.#url?.host ?? "the local store";
    const { status, type, body } = await this.#exchange(request, name);
    const json = type.includes("json") ? parsed(body) : undefined;
    if (status !== 200) {
      const message = json?.error?.message ?? (body.trim() || `the server answered ${status}`);
      const Failure = ERRORS[status] ?? (status >= 400 && status < 500 ? InvalidInputError : StoreError);
      const isPassing = Failure === UnavailableError && json?.error?.kind !== "model";
      throw isPassing && !request.isUnrepeatable ? new Interrupted(message) : new Failure(message);
    }
    if (type.startsWith("text/turtle")) return body as T;
    if (json === undefined)
      throw new UnavailableError(`${name} does not answer as memlace does; check the url`);
    return json;
  }

  async #exchange({ method, path, query = {}, body, isUnrepeatable }: Request, name: string) {
    const url = this.#url;
    const fields = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
    const search = new URLSearchParams(fields.map(([field, value]) => [field, inQuery(value)]));
    const isSparql = typeof body === "string";
    const sent = isSparql ? body : JSON.stringify(body);
    const options = {
      method,
      path: `${url?.pathname.replace(/\/+$/, "") ?? ""}${path}?${search}`,
      headers: {
        ...this.#headers,
        "content-type": isSparql ? "application/sparql-query" : "application/json",
      },
      agent: AGENTS[url?.protocol === "https:" ? "https:" : "http:"],
      socketPath: url ? undefined : await socketOf(this.#folder),
      timeout: this.#timeout,
    };
    try {
      return await new Promise<Reply>((done, fail) => {
        const read = (response: http.IncomingMessage) => {
          const reply = {
            status: response.statusCode ?? 0,
            type: response.headers["content-type"] ?? "",
            body: "",
          };
          response
            .setEncoding("utf8")
            .on("error", fail)
            .on("end", () => done(reply));
          response.on("data", (text) => {
            reply.body += text;
          });
        };
        const { request } = url?.protocol === "https:" ? https : http;
        const sending = url ? request(url, options, read) : request(options, read);
        sending
          .on("timeout", () => sending.destroy(new TimedOut("it took too long")))
          .on("error", fail)
          .end(sent);
      });
    } catch (cause) {
      const { message, syscall, code } = cause as NodeJS.ErrnoException;
      if (syscall === "connect" || syscall === "getaddrinfo" || code === "ECONNREFUSED") {
        throw new Interrupted(`${name} cannot be reached (${code}); check the url and the server`, { cause });
      }
      const problem = `${name} did not finish its reply (${message}), so a write may or may not have been made`;
      const Failure = isUnrepeatable || cause instanceof TimedOut ? UnavailableError : Interrupted;
      throw new Failure(`${problem}; check, and try again`, { cause });
    }
  }
}

function inQuery(value: unknown): string {
  return typeof value === "string"
    ? value
    : value instanceof Date
      ? value.toISOString()
      : JSON.stringify(value);
}

function parsed(body: string) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
