"""The model: values, memory, instructions, programs and their runs. See docs/architecture.md."""
