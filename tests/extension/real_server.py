"""`genresift serve`, as a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


class Server:
    def __init__(self, client):
        self.client = client
        self.address = str(client.base_url).rstrip("/")
        self.port = client.base_url.port

    def call(self, method, path, **details):
        return self.client.request(method, path, **details).raise_for_status().json()

    def annotate(self, *records):
        return self.call("POST", "/annotate", json={"results": records})["results"]

    def corrections(self):
        return self.call("GET", "/corrections")["corrections"]

    def correct(self, genres, **target):
        self.call("PUT", "/corrections", json={**target, "genres": genres})


@contextmanager
def running_server(folder, port=0, token=None):
    command = [sys.executable, "-c", "from genresift.cli import main; main()", "serve"]
    command.append(f"--port={port}")
    headers = {}
    if token:
        (folder / "token").write_text(token)
        command.append("--require-token")
        headers["Authorization"] = f"Bearer {token}"
    environment = os.environ | {"GENRESIFT_DATA": str(folder), "GENRESIFT_MODEL": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://localhost:\d+", process.stdout.readline())[0]
            with httpx.Client(
                base_url=address, headers=headers, timeout=30, trust_env=False
            ) as client:
                yield Server(client)
        finally:
            process.terminate()
