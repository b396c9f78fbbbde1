"""The exercises and their checker, and the data and plots that the lessons use."""
