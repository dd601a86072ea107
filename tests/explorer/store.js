import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const { MEMLACE } = process.env;
if (!MEMLACE) throw new Error("Set MEMLACE to the path of the memlace binary.");

/** A scratch store, and the server that it is browsed through. */
export class Store {
  #folder = mkdtempSync(join(tmpdir(), "memlace-explorer-"));
  #flags = ["--path", join(this.#folder, "store")];
  #server;

  /** Runs a command, and returns its JSON reply. */
  run(...words) {
    return JSON.parse(execFileSync(MEMLACE, [...this.#flags, "--json", ...words], { encoding: "utf8" }));
  }

  import(namespace, rows) {
    const file = join(this.#folder, "rows.jsonl");
    writeFileSync(file, rows.map((row) => `${JSON.stringify({ ...row, namespace })}\n`).join(""));
    this.run("import", file);
  }

  /** Starts the server, and sets and returns `url`. */
  async serve() {
    const words = [...this.#flags, "serve", "--listen", "127.0.0.1:0"];
    this.#server = spawn(MEMLACE, words, { stdio: ["ignore", "ignore", "pipe"] });
    const lines = createInterface({ input: this.#server.stderr });
    const [line = ""] = await Promise.race([once(lines, "line"), once(lines, "close")]);
    const url = /http:\S+$/.exec(line)?.[0];
    if (!url) throw new Error(`The server did not start: ${line}`);
    this.url = url;
    return url;
  }

  remove() {
    try {
      this.run("stop");
    } finally {
      this.#server?.kill();
      rmSync(this.#folder, { recursive: true, force: true });
    }
  }
}
