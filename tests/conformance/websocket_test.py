"""Watches over WebSocket, which a recorded case cannot open."""

import base64
import json
import unittest
from contextlib import closing

from served import serve

MAPS = "/api/v1/namespaces/default/configmaps"
TEXT, CLOSE, PING, PONG = 1, 8, 9, 10
NORMAL_CLOSURE = (1000).to_bytes(2, "big")
# The example of RFC 6455.
KEY, ACCEPT = "dGhlIHNhbXBsZSBub25jZQ==", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="


class Socket:
    def __init__(self, server, target, headers):
        self.connection = server.connect()
        self.connection.connect()
        sent = {
            "Host": "localhost",
            "Authorization": f"Bearer {server.token}",
            "Connection": "keep-alive, Upgrade",
            "Upgrade": "websocket",
            "Origin": "https://localhost",
            "Sec-WebSocket-Key": KEY,
            "Sec-WebSocket-Version": "13",
            **headers,
        }
        lines = [f"GET {target} HTTP/1.1", *(f"{name}: {value}" for name, value in sent.items() if value)]
        self.connection.sock.sendall("\r\n".join([*lines, "", ""]).encode())
        self.input = self.connection.sock.makefile("rb")
        self.status = int(self.input.readline().split()[1])
        self.headers = dict(line.decode().strip().split(": ", 1) for line in iter(self.input.readline, b"\r\n"))

    def send(self, *frames):
        """In one write, with a mask of zeros."""
        masked = (bytes([0x80 | code, 0x80 | len(data), 0, 0, 0, 0]) + data for code, data in frames)
        self.connection.sock.sendall(b"".join(masked))

    def frame(self):
        first, size = self.input.read(2)
        assert first & 0x80, "a message came in fragments"
        if size >= 126:
            size = int.from_bytes(self.input.read(2 if size == 126 else 8), "big")
        return first & 0xF, self.input.read(size)

    def event(self):
        code, data = self.frame()
        assert code == TEXT, (code, data)
        event = json.loads(data)
        return event["type"], event["object"]["metadata"]["name"]

    def close(self):
        self.input.close()
        self.connection.close()


class WebSocketTest(unittest.TestCase):
    def setUp(self):
        self.served = self.enterContext(serve())

    def open(self, query="", headers=None):
        return self.enterContext(closing(Socket(self.served.server, f"{MAPS}?watch=true{query}", headers or {})))

    def create(self, name, **fields):
        self.assertEqual(self.served.ask("POST", MAPS, {"metadata": {"name": name}, **fields})[0], 201)

    def test_each_event_is_one_text_message(self):
        self.create("a")
        self.create("b", data={"large": "line\n" * 50_000})
        socket = self.open()
        self.assertEqual((socket.status, socket.headers["Sec-WebSocket-Accept"]), (101, ACCEPT))
        self.assertEqual([socket.event(), socket.event()], [("ADDED", "a"), ("ADDED", "b")])
        self.served.ask("DELETE", f"{MAPS}/a")
        self.assertEqual(socket.event(), ("DELETED", "a"))

    def test_pings_are_answered_and_messages_ignored(self):
        socket = self.open()
        for name in "ab":
            socket.send((TEXT, b"hello"), (PING, b"1"), (PING, b"2"))
            self.assertEqual([socket.frame(), socket.frame()], [(PONG, b"1"), (PONG, b"2")])
            self.create(name)
            self.assertEqual(socket.event(), ("ADDED", name))

    def test_either_side_may_close(self):
        timed, left = self.open("&timeoutSeconds=1"), self.open()
        left.send((CLOSE, NORMAL_CLOSURE))
        self.assertEqual((left.frame(), left.input.read()), ((CLOSE, NORMAL_CLOSURE), b""))
        self.assertEqual(timed.frame(), (CLOSE, NORMAL_CLOSURE))
        timed.send((CLOSE, NORMAL_CLOSURE))
        self.assertEqual(timed.input.read(), b"")

    def test_the_server_stops_with_one_open(self):
        socket = self.open()
        self.assertEqual((socket.status, self.served.stop()), (101, 0))

    def test_a_token_may_come_as_a_subprotocol_and_is_not_echoed(self):
        def offer(token, others):
            encoded = base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")
            protocols = f"base64url.bearer.authorization.k8s.io.{encoded}{others}"
            return self.open(headers={"Authorization": "", "Sec-WebSocket-Protocol": protocols})

        token = self.served.server.token
        socket = offer(token, ", base64.binary.k8s.io")
        self.assertEqual((socket.status, socket.headers["Sec-WebSocket-Protocol"]), (101, "base64.binary.k8s.io"))
        self.assertEqual([offer(token, "").status, offer("wrong", ", a").status], [401, 401])

    def test_refusals_are_plain_answers(self):
        for query, headers, status in [
            ("", {"Origin": ""}, 403),
            ("", {"Authorization": ""}, 403),
            ("", {"Sec-WebSocket-Version": "8"}, 400),
            ("", {"Sec-WebSocket-Key": ""}, 400),
            ("", {"Sec-WebSocket-Protocol": "a, b"}, 400),
            ("&fieldSelector=a", {}, 400),
        ]:
            self.assertEqual(self.open(query, headers).status, status, (query, headers))


if __name__ == "__main__":
    unittest.main()
