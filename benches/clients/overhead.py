"""What a call through each package costs beyond its work, which the daemon's log gives for the same call."""

import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from memlace import AsyncMemory, Memory, StoreItem

CALLS, WARM_UP, BAR = 200, 100, 2.0
MILLISECONDS = {"ns": 1e-6, "µs": 1e-3, "ms": 1.0, "s": 1e3}
WORK = re.compile(r"operation=(\w+) outcome=Ok elapsed=([\d.]+)(\w+)")
Place = dict[str, str]
Client = Callable[[Place, str, list[str]], list[float]]


def blocking(place: Place, operation: str, texts: list[str]) -> list[float]:
    memory, times = Memory(place.get("path"), url=place.get("url")), []
    for text in texts:
        started = time.perf_counter()
        memory.store(text) if operation == "add" else memory.search(text)
        times.append((time.perf_counter() - started) * 1e3)
    return times


def asynchronous(place: Place, operation: str, texts: list[str]) -> list[float]:
    async def calls() -> list[float]:
        memory, times = AsyncMemory(place.get("path"), url=place.get("url")), []
        for text in texts:
            started = time.perf_counter()
            await (memory.store(text) if operation == "add" else memory.search(text))
            times.append((time.perf_counter() - started) * 1e3)
        return times

    return asyncio.run(calls())


def typescript(place: Place, operation: str, texts: list[str]) -> list[float]:
    command = ["node", str(Path(__file__).with_name("overhead.mjs")), json.dumps([place, operation, texts])]
    times: list[float] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return times


def measure(place: Place, log: Path) -> None:
    memory = Memory(place.get("path"), url=place.get("url"))
    memory.store_many(StoreItem(f"Ola Berg fixed ticket {number} in the billing service.") for number in range(1000))
    clients: dict[str, Client] = {"Memory": blocking, "AsyncMemory": asynchronous, "Recall": typescript}
    for name, client in clients.items():
        for operation in ("search", "add"):
            texts = [f"Kari Holm asked {name} about ticket {number}." for number in range(WARM_UP + CALLS)]
            whole = client(place, operation, texts)[WARM_UP:]
            logged = WORK.findall(log.read_text())
            work = [float(time) * MILLISECONDS[unit] for done, time, unit in logged if done == operation][-CALLS:]
            more = median(call - own for call, own in zip(whole, work, strict=True))
            figures = f"{median(whole):.2f} ms | {median(work):.2f} ms | {median(whole) / median(work):.2f}"
            result = "met" if more < BAR else "**missed**"
            print(f"| `{name}`, {operation}, by {next(iter(place))} | {figures} | {more:.2f} ms | {result} |")


def main() -> None:
    os.environ["MEMLACE_LOG"] = "debug"
    print(f"| Call | Whole | Its work | Ratio | More | Under {BAR:g} ms more |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        local, served, log = (Path(folder, name) for name in ("local", "served", "log"))
        try:
            measure({"path": str(local)}, local / "owner.log")
        finally:
            subprocess.run(["memlace", "--path", local, "stop"], stdout=subprocess.DEVNULL)
        command = ["memlace", "--path", str(served), "serve", "--listen", "127.0.0.1:0"]
        with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as server:
            try:
                while "\n" not in log.read_text():
                    time.sleep(0.1)
                measure({"url": log.read_text().splitlines()[0].split()[-1]}, log)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
