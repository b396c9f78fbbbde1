"""Where things go: steps, values, verdicts and lowerings as Scenes of plain geometry."""
