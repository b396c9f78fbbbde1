"""The shortest sequence of intrinsics for a shuffle. docs/finding.md says how it works."""
