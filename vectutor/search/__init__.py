"""Finding instructions: by words, or by where they send lanes. Each has an example call."""
