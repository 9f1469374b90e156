"""A model server on loopback whose replies are the test's: the test plays the model, one request at a time."""

import json
import os
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.agents.support.wires import WIRES

PATIENCE_S = int(os.environ.get("TEST_PATIENCE_S", 150))


class Refusal(NamedTuple):
    status: int
    error: dict


class Mind:
    """The model's side of one conversation."""

    def __init__(self, marker, screens):
        self.marker = marker
        self.requests = queue.Queue()
        self.screens = screens
        self._open = None

    @property
    def request(self):
        """The request that awaits a reply; waits for one."""
        if not self._open:
            try:
                self._open = self.requests.get(timeout=PATIENCE_S)
            except queue.Empty:
                raise AssertionError(f"the agent of {self.marker!r} asked nothing:\n{self.screens()}") from None
        return self._open[0]

    def is_asked(self):
        return bool(self._open) or not self.requests.empty()

    def hear(self):
        """What the agent has told the model since it last spoke."""
        return self.request.news()

    def reply(self, *parts):
        """Say texts, or make calls."""
        self.hear()
        (_, replies), self._open = self._open, None
        replies.put(parts)

    def call(self, call):
        """Call a tool and return its result."""
        self.reply(call)
        return self.hear()

    def start(self, command):
        self.reply(self.request.shell(command))

    def run(self, command):
        return self.call(self.request.shell(command))

    def answer(self, value):
        """End a headless run with a structured answer."""
        self.reply(self.request.answer(value))


class Model(ThreadingHTTPServer):
    def __init__(self, screens=str):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.screens = screens
        self.minds = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def mind(self, marker):
        """Play the conversations in which the model was told `marker`. A later marker takes precedence."""
        self.minds.insert(0, Mind(marker, self.screens))
        return self.minds[0]

    def reply_to(self, request):
        told = request.told()
        mind = next((mind for mind in self.minds if mind.marker in told), None)
        if not mind or request.is_aside():
            return ["A side request, such as for a title."]
        replies = queue.Queue()
        mind.requests.put((request, replies))
        return replies.get()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not (wire := WIRES.get(urlsplit(self.path).path)):
            return self.send_error(404)
        request = wire(json.loads(body))
        reply = self.server.reply_to(request)
        if isinstance(reply[0], Refusal):
            return self.send(reply[0].status, "application/json", json.dumps({"error": reply[0].error}))
        events = [f"event: {event.get('type', '')}\ndata: {json.dumps(event)}\n\n" for event in request.events(reply)]
        return self.send(200, "text/event-stream", "".join(events))

    def send(self, status, kind, text):
        with suppress(ConnectionError):  # the test killed the agent
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        """Quiet."""
