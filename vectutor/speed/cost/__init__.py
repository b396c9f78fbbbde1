"""The estimate of a trip's cycles. docs/cost.md says how it works; start at `estimate`."""
