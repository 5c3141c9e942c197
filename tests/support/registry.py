"""A registry of our own on loopback, for the real npm. Its one package, `toy`, is a script."""

import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import need
from support.lab import need_namespace


def tarball(version, script):
    manifest = json.dumps({"name": "toy", "version": version, "bin": {"toy": "toy"}})
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in {"package.json": manifest, "toy": script}.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text.encode()), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


@contextmanager
def serving(releases, tags, monkeypatch):
    """`releases` has the script of each version. Both it and `tags` may change meanwhile."""
    need("npm")
    need_namespace()

    class Registry(BaseHTTPRequestHandler):
        def do_GET(self):
            url, version = f"http://{self.headers['host']}", self.path[1:].removesuffix(".tgz")
            versions = {
                v: {
                    "name": "toy",
                    "version": v,
                    "bin": {"toy": "toy"},
                    "dist": {"tarball": f"{url}/{v}.tgz"},
                }
                for v in releases
            }
            listing = json.dumps({"name": "toy", "versions": versions, "dist-tags": tags}).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                tarball(version, releases[version]) if version in releases else listing
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("npm_config_noproxy", "127.0.0.1")
        monkeypatch.setenv("npm_config_cache", str(Path("npm").absolute()))
        monkeypatch.setenv("PTYSCOPE_CACHE", str(Path("cache").absolute()))
        yield
        server.shutdown()
