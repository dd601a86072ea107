"""A local stand-in for the part of Mem0's platform API that lists memories."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

KEY = "the-right-key"
TEXTS = [f"Locker {number} is on the second floor." for number in range(7)]
# It gives fewer than are asked for, as the platform may.
LARGEST_PAGE = 3


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.filters.append(body.get("filters"))
        if self.headers["Authorization"] != f"Token {KEY}":
            return self.reply(401, {"detail": "Invalid API key."})
        if url.path != "/v3/memories/" or not body.get("filters"):
            return self.reply(400, {"detail": "Filters are required."})
        query = parse_qs(url.query)
        page, size = int(query["page"][0]), min(int(query["page_size"][0]), LARGEST_PAGE)
        memories = [
            {"id": f"mem0-{number}", "memory": text, "metadata": {"n": number}, "created_at": "2025-03-14T09:00:00Z"}
            for number, text in enumerate(TEXTS)
        ]
        following = f"{self.server.url}{url.path}?page={page + 1}&page_size={size}"
        more, results = page * size < len(TEXTS), memories[(page - 1) * size : page * size]
        self.reply(
            200, {"count": len(TEXTS), "next": following if more else None, "previous": None, "results": results}
        )

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.filters = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
