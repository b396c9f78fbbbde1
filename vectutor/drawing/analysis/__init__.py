"""What a step means: which lanes reach which, and what colour each has. No geometry."""
