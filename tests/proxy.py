"""A way to a service on which connections drop."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LossyProxy(ThreadingHTTPServer):
    """Passes every request on, but loses every other answer to the same request: whole, or halfway."""

    def __init__(self, http):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.http, self.url, self.lost = http, f"http://127.0.0.1:{self.server_port}", []
        self.owed = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _pass_on(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.http.request(self.command, self.path, body=body, headers=self.headers.items())
        request, content = (self.command, self.path), answer.data
        self.server.owed ^= {request}
        if request in self.server.owed:
            self.server.lost.append(request)
            if len(self.server.lost) % 3 or not content:
                return
            content = content[: len(content) // 2]
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.headers.get("Content-Type", ""))
        self.send_header("Content-Length", str(len(answer.data)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = _pass_on  # noqa: N815

    def log_message(self, *_):
        pass
