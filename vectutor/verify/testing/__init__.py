"""Runs two programs on sample inputs, and shrinks one on which they differ."""
