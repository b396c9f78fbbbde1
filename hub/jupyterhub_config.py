"""JupyterHub for a class on one machine. docs/hosting.md says how to run it."""

import grp
import os
import pwd
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNTIME = Path("/run/vectutor")

c = get_config()

# Put your own address here. Each account gets a subdomain of it, because a browser lets pages
# of one domain act for each other. The prefix stops a subdomain from setting the hub's cookies.
c.JupyterHub.subdomain_host = "https://hub.example.org"
c.JupyterHub.cookie_host_prefix_enabled = True

# Students come through a web server of yours that holds the TLS certificate.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Each student logs in to a Unix account, which keeps their work apart from the others'.
c.PAMAuthenticator.allowed_groups = {"students", "lecturers"}

# The copy runs as the student, at every start: it adds new lessons and keeps their work.
c.Spawner.cmd = ["sh", "-c", 'vectutor lessons lessons && exec jupyterhub-singleuser "$@"', "sh"]
c.Spawner.default_url = "/lab/tree/lessons/00-tour.ipynb"
c.Spawner.environment = {"JUPYTER_CONFIG_PATH": str(HERE / "student")}  # no Formgrader
c.Spawner.http_timeout = 120  # a whole class logs in within the same minute

c.Spawner.args = [
    # Each lesson left open is a kernel, and kernels are most of the memory.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
    # Any account on the machine could listen to a kernel's TCP ports.
    "--KernelManager.transport=ipc",
]


def prepare(spawner):
    account = pwd.getpwnam(spawner.user.name)
    spawner.environment["JUPYTER_RUNTIME_DIR"] = str(socket_folder(account))
    if grp.getgrnam("lecturers").gr_gid in os.getgrouplist(account.pw_name, account.pw_gid):
        open_course(spawner)


def socket_folder(account):
    """A socket's path holds 107 bytes, and Jupyter's own folder leaves only 28 for the home."""
    RUNTIME.mkdir(exist_ok=True)
    RUNTIME.chmod(0o711)  # whatever the hub's umask
    folder = RUNTIME / str(account.pw_uid)
    folder.mkdir(mode=0o700, exist_ok=True)
    os.chown(folder, account.pw_uid, account.pw_gid)
    return folder


def open_course(spawner):
    """Formgrader serves the course in the server's working directory."""
    lay_out = "test -e course || vectutor lessons course --nbgrader"
    spawner.cmd = ["sh", "-c", f'{lay_out} && cd course && exec jupyterhub-singleuser "$@"', "sh"]
    spawner.default_url = "/lab"
    # JupyterLab shows Formgrader in a frame, which is safe to allow only with subdomains.
    spawner.environment["JUPYTER_CONFIG_PATH"] = str(HERE / "lecturer")


c.Spawner.pre_spawn_hook = prepare
