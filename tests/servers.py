"""Waiting for a Jupyter server that a test has started."""

import json
import socket
import time
from contextlib import suppress


def running_server(process, runtime, seconds=120):
    """The server's description, once it takes connections; Jupyter writes that a little before."""
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.1)
        with suppress(StopIteration, json.JSONDecodeError, OSError):
            server = json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
            socket.create_connection((server["hostname"], server["port"]), timeout=5).close()
            return server
    raise RuntimeError("JupyterLab did not start")
