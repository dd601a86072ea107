// Reaching a store on this machine. A `memlace` process serves REST on a private socket, and starts the store's
// daemon when that is needed. It holds nothing, and ends with this program.

import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { StoreError, UnavailableError } from "./errors.js";

/** An application may have a `Recall` for each of its users, so those of one store share a process. */
const bridges = new Map<string | undefined, Promise<string>>();

/** The socket that leads to the store in this folder, or to the usual one. */
export function socketOf(folder: string | undefined): Promise<string> {
  const socket =
    bridges.get(folder) ?? start(folder, () => bridges.get(folder) === socket && bridges.delete(folder));
  bridges.set(folder, socket);
  return socket;
}

function start(folder: string | undefined, onEnd: () => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn("memlace", [...(folder ? [`--path=${folder}`] : []), "serve-parent"]);
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text) => {
      said += text;
    });
    child.on("error", (cause) => {
      onEnd();
      const problem = "`memlace` cannot be run from the PATH; install it, or give the `url` of a server";
      reject(new UnavailableError(problem, { cause }));
    });
    child.on("close", () => {
      onEnd();
      reject(new StoreError(said.trim().replace(/^error: /, "") || "memlace gave no reason"));
    });
    createInterface({ input: child.stdout }).once("line", (line) => {
      // It must not keep this program from ending.
      child.unref();
      for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as unknown as Socket).unref();
      try {
        resolve(JSON.parse(line).socket);
      } catch (cause) {
        reject(
          new UnavailableError("the `memlace` on the PATH is another program; correct the PATH", { cause }),
        );
      }
    });
  });
}
