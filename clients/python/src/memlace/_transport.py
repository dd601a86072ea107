"""HTTP to a server or to a local store, with kept connections and safe retries."""

import json
import os
import select
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

from ._local import Bridge
from .errors import AccessError, InvalidInputError, MemlaceError, NotFoundError, StoreError, UnavailableError

T = TypeVar("T")

# The seconds to wait before each further try.
PAUSES = (0.1, 0.5, 2)
ERRORS: dict[int, type[MemlaceError]] = {
    401: AccessError,
    403: AccessError,
    404: NotFoundError,
    502: UnavailableError,
    503: UnavailableError,
    504: UnavailableError,
}


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return list(value)
    raise InvalidInputError(f"JSON has no {type(value).__name__}; give text, a number, a time, a list or a dict")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _in_query(value: object) -> str:
    return value if isinstance(value, str) else value.isoformat() if isinstance(value, date) else to_json(value)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: Mapping[str, object]
    body: bytes | None = None
    media_type: str = "application/json"
    # Whether making it twice leaves the store, and the reply, as making it once does.
    is_repeatable: bool = True


class _LocalConnection(HTTPConnection):
    def __init__(self, bridge: Bridge, timeout: float | None) -> None:
        super().__init__("localhost", timeout=timeout)
        self._bridge = bridge

    def connect(self) -> None:
        self.sock = self._bridge.connect()
        self.sock.settimeout(self.timeout)


class Transport:
    """Threads may share one."""

    def __init__(self, place: Bridge | str, token: str | None, timeout: float | None) -> None:
        self._headers = {"Accept": "application/sparql-results+json, text/turtle, */*;q=0.1"}
        self._idle: list[tuple[int, HTTPConnection]] = []
        self._prefix, self._name = "", "the local store"
        self._new: Callable[[], HTTPConnection]
        if isinstance(place, Bridge):
            self._new = partial(_LocalConnection, place, timeout)
            return
        url = urlsplit(place)
        if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc:
            raise InvalidInputError("the url cannot be used; write it as http://HOST:PORT, and give a token by itself")
        self._new = partial(HTTPSConnection if url.scheme == "https" else HTTPConnection, url.netloc, timeout=timeout)
        self._prefix, self._name = url.path.rstrip("/"), url.netloc
        if token:
            if not (token.isascii() and token.strip().isprintable()):
                raise InvalidInputError("the token has characters that no token has; copy it again")
            self._headers["Authorization"] = f"Bearer {token.strip()}"

    def json(self, request: Request) -> Any:
        return self.send(request, json.load)

    def send(self, request: Request, read: Callable[[HTTPResponse], T]) -> T:
        pauses = list(PAUSES)
        while True:
            try:
                return self._try(request, read)
            except _Interrupted as failure:
                if not pauses:
                    raise UnavailableError(str(failure)) from None
                time.sleep(pauses.pop(0))

    def _try(self, request: Request, read: Callable[[HTTPResponse], T]) -> T:
        fields = urlencode({name: _in_query(value) for name, value in request.query.items() if value is not None})
        headers = self._headers | {"Content-Type": request.media_type}
        connection = self._connection()
        try:
            connection.request(request.method, f"{self._prefix}{request.path}?{fields}", request.body, headers)
            response = connection.getresponse()
            if response.status != 200:
                raise _refusal(response, request)
            reply = read(response)
        except BaseException as error:
            connection.close()
            if isinstance(error, json.JSONDecodeError):
                raise UnavailableError(f"{self._name} does not answer as memlace does; check the url") from None
            if not isinstance(error, ConnectionError | TimeoutError | HTTPException):
                raise
            problem = f"{self._name} did not finish its reply ({error}), so a write may or may not have been made"
            may_retry = request.is_repeatable and not isinstance(error, TimeoutError)
            raise (_Interrupted if may_retry else UnavailableError)(f"{problem}; check, and try again") from None
        self._idle.append((os.getpid(), connection))
        return reply

    def _connection(self) -> HTTPConnection:
        while idle := self._take_idle():
            process, connection = idle
            if process == os.getpid() and _is_open(connection):
                return connection
            connection.close()
        connection = self._new()
        try:
            connection.connect()
        except OSError as error:
            connection.close()
            raise _Interrupted(f"{self._name} cannot be reached ({error}); check the url and the server") from None
        return connection

    def _take_idle(self) -> tuple[int, HTTPConnection] | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def close(self) -> None:
        while idle := self._take_idle():
            idle[1].close()

    def __del__(self) -> None:
        self.close()


class _Interrupted(Exception):
    """A request that can safely be made again."""


def _is_open(connection: HTTPConnection) -> bool:
    """An idle connection has something to read only once the server has closed it."""
    if connection.sock is None:
        return False
    poll = select.poll()
    poll.register(connection.sock, select.POLLIN)
    return not poll.poll(0)


def _refusal(response: HTTPResponse, request: Request) -> Exception:
    text = response.read().decode(errors="replace").strip()
    try:
        error = json.loads(text)["error"]
        kind, message = error["kind"], error["message"]
    except (ValueError, LookupError, TypeError):
        kind, message = None, text or f"the server answered {response.status} {response.reason}"
    failure = ERRORS.get(response.status, InvalidInputError if 400 <= response.status < 500 else StoreError)
    is_passing = failure is UnavailableError and kind != "model"
    return _Interrupted(message) if is_passing and request.is_repeatable else failure(message)
