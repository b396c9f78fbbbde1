"""The course, the instruction reference and the docs as a static site."""
