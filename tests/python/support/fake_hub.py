"""A Hugging Face hub on loopback, which can be told to misbehave.

As a program, `fake_hub.py ORG/NAME=FOLDER...` prints its address and serves until stdin closes.
"""

import contextlib
import hashlib
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

LFS_SUFFIXES = (".safetensors", ".gguf", ".onnx", ".bin")
PAGE_SIZE = 5


def describe(name, data):
    entry = {"type": "file", "path": name, "size": len(data)}
    if name.endswith(LFS_SUFFIXES):
        digest = hashlib.sha256(data).hexdigest()
        entry["lfs"] = {"oid": digest, "size": len(data), "pointerSize": len(digest)}
        data = digest.encode()
    return entry | {"oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}


def blob_name(name, data):
    entry = describe(name, data)
    return entry.get("lfs", entry)["oid"]


def read_folder(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def reply(self, status, body=b"", headers=None, cut=None):
        """With `cut`, sends only so many bytes of the body, and then hangs up."""
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:cut])
        self.close_connection = cut is not None

    def send_file(self, data, headers=None, cut=None):
        if wanted := re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", "")):
            start = int(wanted[1])
            span = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
            self.reply(206, data[start:], span | (headers or {}), cut)
        else:
            self.reply(200, data, headers, cut)

    def stall(self):
        self.server.stalled.set()
        self.server.resume.wait()

    def serve(self):
        url = urlsplit(self.path)
        route = re.fullmatch(
            r"(?:/api/models)?/(.+?)/(revision|tree|resolve)/([^/]+)/?(.*)", url.path
        )
        if not route or route[1] not in self.server.repositories:
            return self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        repository, action, revision, name = map(unquote, route.groups())
        if revision not in self.server.repositories[repository]:
            return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        commit, files, entries = self.server.repositories[repository][revision]

        if action == "revision":
            siblings = [{"rfilename": name} for name in files]
            return self.reply(200, {"id": repository, "sha": commit, "siblings": siblings})
        if action == "tree":
            start = int(url.query.partition("cursor=")[2] or 0)
            end = start + PAGE_SIZE
            link = {"Link": f'<{self.server.url}{url.path}?cursor={end}>; rel="next"'}
            return self.reply(200, entries[start:end], link if end < len(entries) else None)
        if name not in files:
            return self.reply(
                404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
            )
        etag = blob_name(name, files[name])
        return self.send_file(files[name], {"ETag": f'"{etag}"', "X-Repo-Commit": commit})

    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers))
        for text, faults in self.server.faults.items():
            if text in self.path and (fault := next(faults, None)):
                return fault(self)
        return self.serve()

    def do_HEAD(self):
        self.do_GET()


class FakeHub(ThreadingHTTPServer):
    """`faults` maps a part of a path to an iterator of functions that answer in the hub's place."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.repositories, self.faults, self.requests = {}, {}, []
        self.stalled, self.resume = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.resume.set()
        self.shutdown()
        self.server_close()

    def publish(self, repository, files, revision="main"):
        entries = [describe(name, data) for name, data in files.items()]
        commit = hashlib.sha1(json.dumps(entries).encode()).hexdigest()
        revisions = self.repositories.setdefault(repository, {})
        revisions[revision] = revisions[commit] = (commit, files, entries)
        return commit

    def headers(self, name, text=""):
        """That header of each GET whose path has `text`."""
        return [h[name] for method, path, h in self.requests if method == "GET" and text in path]


if __name__ == "__main__":
    with FakeHub() as hub:
        for argument in sys.argv[1:]:
            model, _, source = argument.partition("=")
            hub.publish(model, read_folder(source))
        print(hub.url, flush=True)
        sys.stdin.read()
