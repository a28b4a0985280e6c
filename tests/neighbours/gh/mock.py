"""As much of GitHub as a Gist needs.

usage: mock.py FOLDER

The API is on the unix socket FOLDER/api.sock. Git reaches the bare repositories in FOLDER/gists
through a proxy on the loopback port in FOLDER/port, which passes nothing on and speaks TLS itself,
since gh gives its token only to HTTPS. While FOLDER/offline exists, both hang up.
"""

import base64
import json
import os
import secrets
import shutil
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

FOLDER = Path(sys.argv[1])
GISTS = FOLDER / "gists"
# Both log in, but only the first has the gist scope.
TOKEN, NARROW_TOKEN = "good-token", "narrow-token"


class Handler(BaseHTTPRequestHandler):
    def handle(self) -> None:
        if not (FOLDER / "offline").exists():
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        print(format % args, file=sys.stderr)

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def token(self) -> str:
        scheme, _, value = self.headers.get("Authorization", "").partition(" ")
        return base64.b64decode(value).decode().partition(":")[2] if scheme == "Basic" else value

    def answer(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Api(Handler):
    def reply(self, status: int, **fields: object) -> None:
        body = json.dumps(fields).encode() if fields else b""
        self.answer(status, body, {"Content-Type": "application/json"})

    def refuses(self, exists: bool) -> bool:
        if self.token() not in (TOKEN, NARROW_TOKEN):
            self.reply(401, message="Bad credentials")
        elif self.token() == NARROW_TOKEN or not exists:
            self.reply(404, message="Not Found")
        else:
            return False
        return True

    def do_POST(self) -> None:
        body = self.body()
        if self.refuses(self.path == "/gists"):
            return
        (FOLDER / "request.json").write_bytes(body)
        files = {name: file["content"] for name, file in json.loads(body)["files"].items()}
        if not all(text.strip() for text in files.values()):
            return self.reply(422, message="Validation Failed")
        gist = secrets.token_hex(16)
        with tempfile.TemporaryDirectory() as work:
            for name, text in files.items():
                Path(work, name).write_bytes(text.encode())
            for command in (
                ["init", "-q"],
                ["add", "-Af"],
                ["commit", "-q", "--allow-empty-message", "-m", ""],
                ["clone", "-q", "--bare", ".", f"{GISTS / gist}.git"],
            ):
                subprocess.run(["git", *command], cwd=work, check=True)
        self.reply(201, id=gist, html_url=f"https://gist.github.localhost/ann/{gist}")

    def do_DELETE(self) -> None:
        repository = GISTS / f"{self.path.removeprefix('/gists/')}.git"
        if not self.refuses(repository.parent == GISTS and repository.exists()):
            shutil.rmtree(repository)
            self.reply(204)


class Git(Handler):
    """Anyone may fetch, as with a real Gist. A push needs the token."""

    def do_GET(self) -> None:
        body = self.body()
        if "git-receive-pack" in self.path and self.token() != TOKEN:
            status = 403 if self.token() == NARROW_TOKEN else 401
            return self.answer(status, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(GISTS),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ann",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | request, stdout=subprocess.PIPE
        )
        head, _, body = backend.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(int(headers.pop("Status", "200")[:3]), body, headers)

    do_POST = do_GET


class Proxy(Handler):
    def do_CONNECT(self) -> None:
        self.send_response(200)
        self.end_headers()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(FOLDER / "cert.pem", FOLDER / "key.pem")
        with tls.wrap_socket(self.connection, server_side=True) as connection:
            Git(connection, self.client_address, self.server)


def main() -> None:
    GISTS.mkdir()
    api = socketserver.ThreadingUnixStreamServer(str(FOLDER / "api.sock"), Api)
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    (FOLDER / "port").write_text(str(proxy.server_address[1]))
    proxy.serve_forever()


if __name__ == "__main__":
    main()
