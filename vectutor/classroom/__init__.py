"""Handing the lessons out, and marking them with nbgrader."""
