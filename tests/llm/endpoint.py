"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from crowdplatform.llm.endpoints import Endpoint

KEY = "sk-stand-in-0123456789"


class Request(NamedTuple):
    body: dict
    headers: dict
    at: float

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def item(self):
        return self.body["messages"][1]["content"]


class Http(NamedTuple):
    """A whole reply. A status of None hangs up."""

    status: int | None
    body: object = ""
    headers: dict | None = None


def completion(content, finish="stop", usage=(100, 10), tokens=None, **message):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish,
        "logprobs": tokens and {"content": tokens},
    }
    body = {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}
    if usage:
        counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
        body["usage"] = counts | {"total_tokens": sum(usage)}
    return Http(200, body)


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": "error", "param": None, "code": code}}
    return Http(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


class StandIn(ThreadingHTTPServer):
    """`answer` turns a `Request` into an `Http`, or into what the model is to say."""

    request_queue_size = 128

    def __init__(self, answer=lambda request: {"label": "yes"}, seconds=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.seconds, self.requests = answer, seconds, []
        self.under_way, self.most_at_once, self.lock = 0, 0, threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.endpoint = Endpoint("default", self.url, KEY)
        self.variables = {"CROWDPLATFORM_LLM_URL": self.url, "CROWDPLATFORM_LLM_KEY": KEY}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed leaves its calls with nobody to reply to."""

    def about(self, words):
        return [request for request in self.requests if words in str(request.item)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(body, {k.title(): v for k, v in self.headers.items()}, time.monotonic())
        with server.lock:
            server.requests.append(request)
            server.under_way += 1
            server.most_at_once = max(server.most_at_once, server.under_way)
            is_known = self.path == "/v1/chat/completions"
            reply = server.answer(request) if is_known else error(404, "No such route.")
        reply = reply if isinstance(reply, Http) else completion(reply)
        time.sleep(server.seconds)
        with server.lock:
            server.under_way -= 1
        if reply.status is None:
            self.close_connection = True
            return
        text = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": len(text)}
        for name, value in (headers | (reply.headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass
