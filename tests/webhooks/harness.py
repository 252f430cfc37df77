"""An API client, and a TLS server on loopback whose paths answer as a test tells them to."""

import base64
import json
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from certificates import issue
from conform import Json, Server

Handler = Callable[[Json], Json]


@dataclass(frozen=True)
class Answer:
    code: int
    body: Json
    warnings: list[str]


class Api:
    """Connects anew for each request, so that a webhook may use it too."""

    def __init__(self, kubeconfig: Path) -> None:
        self.server = Server.from_kubeconfig(kubeconfig)

    def send(self, method: str, path: str, body: Json = None) -> Answer:
        headers = {
            "Authorization": f"Bearer {self.server.token}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        }
        connection = self.server.connect()
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read()
            is_json = response.getheader("Content-Type", "").startswith("application/json")
            return Answer(
                response.status,
                json.loads(text) if is_json else text,
                response.headers.get_all("Warning", []),
            )
        finally:
            connection.close()


class WebhookServer:
    """A handler gets a review's request, and gives its response or an HTTP status to fail with."""

    def __init__(self, directory: Path) -> None:
        handlers: dict[str, Handler] = {}
        self.handlers = handlers
        targets: list[str] = []
        self.targets = targets
        # Callers are told to trust only the leaf, as envtest tells them.
        authority = issue(directory / "authority", "/CN=authority")
        leaf = issue(
            directory / "webhook",
            "/CN=webhook",
            authority,
            "IP:127.0.0.1,DNS:hook.default.svc",
        )
        self.certificate = leaf.certificate

        class Endpoint(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                targets.append(self.requestline.split()[1])
                request = review.pop("request")
                response = handlers[urlsplit(self.path).path]({**request, "reviewVersion": review["apiVersion"]})
                failed = isinstance(response, int)
                body = (
                    b"" if failed else json.dumps({**review, "response": {"uid": request["uid"], **response}}).encode()
                )
                try:
                    self.send_response(response if failed else 200)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)
                except OSError:
                    pass  # The caller has timed out.

            def log_message(self, *_: object) -> None:
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(leaf.certificate, leaf.key)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
        self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def client_config(self, handler: Handler, trusted: Path | None = None) -> Json:
        path = f"/hook{len(self.handlers)}"
        self.handlers[path] = handler
        return {
            "url": f"https://127.0.0.1:{self.server.server_port}{path}",
            "caBundle": base64.b64encode((trusted or self.certificate).read_bytes()).decode(),
        }

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
