c = get_config()  # noqa: F821

# The Validate button starts a kernel of its own, whose TCP ports any account could listen to.
c.KernelManager.transport = "ipc"
