"""Programs: how they are built, traced from Python, listed and run."""
