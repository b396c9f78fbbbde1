"""Scenes as matplotlib Figures, as SVG, and as files."""
