"""Reaching a store on this machine, through the `memlace` program."""

import json
import shutil
import socket
import subprocess
import tempfile
import threading
import weakref
from pathlib import Path

from .errors import StoreError, UnavailableError


def program() -> str:
    found = shutil.which("memlace")
    if found is None:
        raise UnavailableError("there is no `memlace` on the PATH; install it, or give the `url` of a server")
    return found


def failure(stderr: bytes) -> StoreError:
    return StoreError(stderr.decode(errors="replace").strip().removeprefix("error: ") or "memlace gave no reason")


def _stop(process: subprocess.Popen[bytes]) -> None:
    # Closing its input would not be enough, since a forked child may hold that open too.
    with process:
        process.terminate()


class Bridge:
    """A `memlace` process that serves REST on a private socket, and starts the store's daemon when that is needed.

    It holds nothing, so it may end at any time and be started again.
    """

    def __init__(self, flags: tuple[str, ...]) -> None:
        self._flags = flags
        self._starting = threading.Lock()
        self._start()

    def _start(self) -> None:
        with tempfile.TemporaryFile() as stderr:
            command = [program(), *self._flags, "serve-parent"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)
            self._stop = weakref.finalize(self, _stop, process)
            line = process.stdout.readline() if process.stdout else b""
            if not line:
                self._stop()
                stderr.seek(0)
                raise failure(stderr.read())
        places = json.loads(line)
        self._address: str = places["socket"]
        self.store = Path(places["store"])

    def connect(self) -> socket.socket:
        with self._starting:
            try:
                return self._connect()
            except (FileNotFoundError, ConnectionRefusedError):
                self._stop()
                self._start()
                return self._connect()

    def _connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(self._address)
        except OSError:
            connection.close()
            raise
        return connection


_bridges: weakref.WeakValueDictionary[tuple[str, ...], Bridge] = weakref.WeakValueDictionary()


def bridge(flags: tuple[str, ...]) -> Bridge:
    """An application may have a `Memory` for each of its users, so those of one store share a process."""
    return _bridges.get(flags) or _bridges.setdefault(flags, Bridge(flags))
