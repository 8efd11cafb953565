"""Ways to a service: one that is watched, and one on which connections drop."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from urllib3.exceptions import HTTPError


class Proxy(ThreadingHTTPServer):
    """Passes every request on, and notes it. If the service is not there, it answers 502."""

    def __init__(self, http):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.http, self.url, self.seen = http, f"http://127.0.0.1:{self.server_port}", []

    def passed(self, request, content):
        """What gets through of an answer's body, or None if not even its head does."""
        return content

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class LossyProxy(Proxy):
    """Loses every other answer to the same request: whole, or halfway."""

    def __init__(self, http):
        super().__init__(http)
        self.lost, self.owed = [], set()

    def passed(self, request, content):
        self.owed ^= {request}
        if request not in self.owed:
            return content
        self.lost.append(request)
        return None if len(self.lost) % 3 or not content else content[: len(content) // 2]


class _Handler(BaseHTTPRequestHandler):
    def _pass_on(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(request := (self.command, self.path))
        try:
            answer = self.server.http.request(*request, body=body, headers=self.headers.items())
        except HTTPError:
            self.send_error(502)
            return
        if (content := self.server.passed(request, answer.data)) is None:
            return
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.headers.get("Content-Type", ""))
        self.send_header("Content-Length", str(len(answer.data)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = _pass_on  # noqa: N815

    def log_message(self, *_):
        pass
