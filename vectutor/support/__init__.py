"""What the core stands on: lane types, number formats, errors, limits, names from source."""
