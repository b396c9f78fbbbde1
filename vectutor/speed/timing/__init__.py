"""`vt.benchmark`: a workload gives jobs, which the model checks and a harness runs natively."""
