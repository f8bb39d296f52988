"""An HTTP server that answers as the intake does, or as a script of mishaps tells it to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

HANG_UP = "hang up"


class Heard(NamedTuple):
    at: float
    path: str
    authorization: str
    body: bytes


class StandIn(ThreadingHTTPServer):
    """Rejects votes above 7. `script` holds (status, headers, body) answers to give first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.heard, self.stored = [], [], []
        self.down = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, body):
        if self.down:
            return 503, {}, b""
        if self.script:
            return self.script.pop(0)
        events = json.loads(body)
        bad = [i for i, event in enumerate(events) if (event["data"].get("rating") or 0) > 7]
        self.stored += [event for i, event in enumerate(events) if i not in bad]
        receipt = {
            "accepted": len(events) - len(bad),
            "rejected": [{"index": i, "reason": "It is off the scale."} for i in bad],
        }
        return (202, {}, receipt) if receipt["accepted"] else (422, {}, problem(422) | receipt)


def problem(status, detail="No."):
    return {"title": "No", "status": status, "detail": detail}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        heard = Heard(time.monotonic(), self.path, self.headers["Authorization"], body)
        self.server.heard.append(heard)
        if (answer := self.server.answer(body)) == HANG_UP:
            return
        status, headers, content = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
