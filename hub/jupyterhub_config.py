"""JupyterHub for a class on one machine. docs/hosting.md says how to run it."""

c = get_config()

# Students come through a web server of yours that holds the TLS certificate.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Each student logs in to a Unix account, which keeps their work apart from the others'.
c.PAMAuthenticator.allowed_groups = {"students"}

# The copy runs as the student, at every start: it adds new lessons and keeps their work.
c.Spawner.cmd = ["sh", "-c", 'vectutor lessons lessons && exec jupyterhub-singleuser "$@"', "sh"]
c.Spawner.default_url = "/lab/tree/lessons/00-tour.ipynb"
c.Spawner.http_timeout = 120  # a whole class logs in within the same minute

c.Spawner.args = [
    # Each lesson left open is a kernel, and kernels are most of the memory.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
    # Any account on the machine could listen to a kernel's TCP ports.
    "--KernelManager.transport=ipc",
]
