"""The memory of two students on hub/jupyterhub_config.py, each having run one lesson.

Needs JupyterHub and its proxy (docs/hosting.md). Both students' servers run as you, on loopback,
in place of the Unix accounts and subdomains that the configuration asks for.
"""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import nbformat
import psutil
import requests
from jupyter_client import BlockingKernelClient
from tornado.testing import bind_unused_port

CONFIG = Path(__file__).parents[2] / "hub" / "jupyterhub_config.py"
LESSON_OF = {"first": "07-gathers.ipynb", "second": "10-transpose.ipynb"}

OVERRIDES = """
load_subconfig("{config}")
c.JupyterHub.subdomain_host, c.JupyterHub.cookie_host_prefix_enabled = "", False
c.Spawner.pre_spawn_hook = None
c.Spawner.environment["JUPYTER_RUNTIME_DIR"] = "{folder}/run"
c.JupyterHub.bind_url, c.JupyterHub.hub_bind_url, c.ConfigurableHTTPProxy.api_url = {urls}
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{folder}/{{username}}"
c.Spawner.args += ["--allow-root"]
c.JupyterHub.services = [{{"name": "bench", "api_token": "{token}"}}]
scopes = ["admin:users", "admin:servers", "access:servers"]
c.JupyterHub.load_roles = [{{"name": "bench", "services": ["bench"], "scopes": scopes}}]
"""


class Hub:
    def __init__(self, folder):
        self.folder, self.token = folder, secrets.token_hex()
        urls = [f"http://127.0.0.1:{unused_port()}" for _ in range(3)]
        self.url = urls[0]
        overrides = OVERRIDES.format(config=CONFIG, urls=urls, folder=folder, token=self.token)
        (folder / CONFIG.name).write_text(overrides)
        self.log = folder / "hub.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(["jupyterhub"], cwd=folder, stdout=log, stderr=log)

    def post(self, path, **body):
        """The reply, once whatever serves `path` has started."""
        for _ in range(240):
            try:
                headers = {"Authorization": f"token {self.token}"}
                address = f"{self.url}/{path}"
                reply = requests.post(address, json=body, headers=headers, allow_redirects=False)
                if reply.status_code in (201, 202):
                    return reply
            except requests.ConnectionError:
                pass
            time.sleep(0.5)
        raise TimeoutError(f"the hub did not accept {path}:\n{self.log.read_text()}")

    def run_lesson(self, student, lesson):
        self.post(f"hub/api/users/{student}")
        self.post(f"hub/api/users/{student}/server")
        kernel = self.post(f"user/{student}/api/kernels").json()["id"]
        home = self.folder / student
        client = BlockingKernelClient()
        client.load_connection_file(str(self.folder / "run" / f"kernel-{kernel}.json"))
        client.start_channels(hb=False)  # a kernel that is still starting has no heartbeat
        client.wait_for_ready(timeout=120)
        for cell in nbformat.read(home / "lessons" / lesson, as_version=4).cells:
            if cell.cell_type == "code" and "raises-exception" not in cell.metadata.get("tags", []):
                reply = client.execute_interactive(cell.source, output_hook=lambda message: None)
                assert reply["content"]["status"] == "ok", reply["content"]
        client.stop_channels()


def unused_port():
    socket, port = bind_unused_port()
    socket.close()
    return port


def resident_mb(processes):
    return sum(process.memory_info().rss for process in processes) / 1e6


def report(hub):
    own = [psutil.Process(hub.process.pid)]
    for child in own[0].children():
        student = child.environ().get("JUPYTERHUB_USER")
        if student is None:
            own.append(child)
            continue
        server, kernel = resident_mb([child]), resident_mb(child.children(recursive=True))
        parts = f"server {server:.0f} MB + kernel {kernel:.0f} MB"
        print(f"a student in {LESSON_OF[student]}: {parts} = {server + kernel:.0f} MB")
    print(f"the hub and its proxy: {resident_mb(own):.0f} MB")


def main():
    if not (shutil.which("jupyterhub") and shutil.which("configurable-http-proxy")):
        print("Not measured: jupyterhub and configurable-http-proxy must be on PATH.")
        return
    os.environ["NO_PROXY"] = "127.0.0.1"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # short enough for sockets
        hub = Hub(Path(folder))
        try:
            for student, lesson in LESSON_OF.items():
                hub.run_lesson(student, lesson)
            report(hub)
        finally:
            hub.process.terminate()
            hub.process.wait()


if __name__ == "__main__":
    main()
