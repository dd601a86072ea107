import { namespace } from "../state/scope";
import { token, tokenNeeded } from "../state/token";

export type Query = Record<string, string | string[] | number | boolean | undefined>;

/** An error reply, with the server's message. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const isGone = (error: unknown) => error instanceof Refusal && error.status === 404;

/** Sends a request in the current namespace, leaving out empty parameters. Throws the server's message. */
export async function request(path: string, query: Query, init: RequestInit): Promise<Response> {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries({ namespace: namespace.peek(), ...query })) {
    for (const item of [value].flat()) if (item) url.searchParams.append(name, String(item));
  }
  const headers = new Headers(init.headers);
  if (token.peek()) headers.set("Authorization", `Bearer ${token.peek()}`);

  const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new Error("Cannot reach the server. Is “memlace serve” running?");
  });
  if (response.status === 401) tokenNeeded.value = true;
  if (!response.ok) throw new Refusal(await problemOf(response), response.status);
  return response;
}

async function problemOf(response: Response): Promise<string> {
  if (response.headers.get("Content-Type")?.includes("json")) return (await response.json()).error.message;
  return (await response.text()).trim() || `The server answered with status ${response.status}.`;
}

export async function get<T>(path: string, query: Query, signal?: AbortSignal): Promise<T> {
  return (await request(path, query, { signal })).json();
}

export async function send<T>(method: string, path: string, body: object, signal?: AbortSignal): Promise<T> {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method, headers, body: JSON.stringify(body), signal })).json();
}

export const post = <T>(path: string, body: object, signal?: AbortSignal) =>
  send<T>("POST", path, body, signal);
