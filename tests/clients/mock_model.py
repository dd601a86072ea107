"""A model on loopback for the real agents, in Anthropic's, OpenAI's and Google's streaming protocols.

It calls memlace's `search_memory` once, and then gives a set reply.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = "search_memory"


def objects(value):
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from objects(inner)


def tool_results(request):
    kinds = ("tool_result", "function_call_output")
    return [part for part in objects(request) if part.get("type") in kinds or "functionResponse" in part]


def offered_tool(request):
    """How a call names memlace's tool, if the request offers it. Codex groups a server's tools in a namespace."""
    for tool in objects(request.get("tools")):
        if tool.get("type") == "namespace" and any(inner["name"] == TOOL for inner in tool["tools"]):
            return {"namespace": tool["name"], "name": TOOL}
        if str(tool.get("name")).endswith(TOOL):
            return {"name": tool["name"]}
    return None


def anthropic(tool, arguments, reply):
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "input": {}, **tool}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{block['type']}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(tool, arguments, reply):
    if tool:
        item = {"type": "function_call", "call_id": "call_1", "arguments": json.dumps(arguments), **tool}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    ]


def google(tool, arguments, reply):
    part = {"functionCall": {"args": arguments, **tool}} if tool else {"text": reply}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


PROTOCOLS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path, model = self.path.partition("?")[0], self.server
        speak = next((speak for ending, speak in PROTOCOLS.items() if path.endswith(ending)), None)
        if speak is None:
            return self.send_error(404)
        request = json.loads(body)
        model.requests.append(request)
        tool = None if tool_results(request) else offered_tool(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in speak(tool, {"query": model.query}, model.reply):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def running():
    """Set `query` and `reply` on what this gives, and read `requests`. As a proxy, it refuses everything."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as model:
        model.url, model.requests = f"http://127.0.0.1:{model.server_port}", []
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
