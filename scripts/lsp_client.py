"""A small LSP client, for the language server's tests and its benchmark."""

import json
import subprocess
from collections import deque
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}


class Client:
    """Talks to one server over its standard streams, one request at a time."""

    def __init__(self, command: list[str], root: Path) -> None:
        self.server = subprocess.Popen(
            [*command, "--log=error", "--background-index=false"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root,
        )
        self.requests = 0
        self.version = 0
        self.unread: deque[Json] = deque()
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": CAPABILITIES})
        self.notify("initialized", {})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        self.server.communicate()

    def open(self, path: Path) -> list[Json]:
        """Opens the file and returns its diagnostics."""
        self.version += 1
        text = path.read_bytes().decode(errors="replace")
        document = {"uri": path.as_uri(), "languageId": "cuda", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return self.diagnostics()

    def edit(self, path: Path, text: str) -> list[Json]:
        """Replaces the file's text, without saving it, and returns its diagnostics."""
        self.change(path, {"text": text})
        return self.diagnostics()

    def change(self, path: Path, change: Json) -> None:
        self.version += 1
        document = {"uri": path.as_uri(), "version": self.version}
        params = {"textDocument": document, "contentChanges": [change], "wantDiagnostics": True}
        self.notify("textDocument/didChange", params)

    def hover(self, path: Path, line: int, character: int) -> Any:
        position = {"line": line, "character": character}
        return self.request("textDocument/hover", {"textDocument": {"uri": path.as_uri()}, "position": position})

    def close(self, path: Path) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def quick_fixes(self, path: Path, diagnostic: Json) -> list[Json]:
        context = {"diagnostics": [diagnostic], "only": ["quickfix"]}
        where = {"textDocument": {"uri": path.as_uri()}, "range": diagnostic["range"], "context": context}
        return self.request("textDocument/codeAction", where)

    def diagnostics(self) -> list[Json]:
        """Those of the latest text, once its analysis has ended."""
        while True:
            found = self.next_diagnostics()
            if not self.is_pending(found):
                return found

    def settled_diagnostics(self) -> list[Json]:
        """The last for the latest text. clangd first answers from an earlier text's preamble, with its warnings."""
        self.request("sync", {})
        published = [message for message in self.unread if self.publishes_latest(message)]
        self.unread = deque(published[-1:])
        return self.diagnostics()

    def publishes_latest(self, message: Json) -> bool:
        is_publication = message.get("method") == "textDocument/publishDiagnostics"
        return is_publication and message["params"].get("version") == self.version

    @staticmethod
    def is_pending(diagnostics: list[Json]) -> bool:
        return any(diagnostic.get("code") == "warpcheck-pending" for diagnostic in diagnostics)

    def next_diagnostics(self) -> list[Json]:
        while True:
            message = self.unread.popleft() if self.unread else self.receive()
            if self.publishes_latest(message):
                return message["params"]["diagnostics"]

    def request(self, method: str, params: Json) -> Any:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        while True:
            message = self.receive()
            if "method" not in message and message["id"] == self.requests:
                return message["result"]
            self.unread.append(message)

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Json:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise ConnectionError(f"the server ended with status {self.server.wait()}")
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(int(header.split(b":")[1])))
