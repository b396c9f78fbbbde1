"""The model: values, memory, instructions and the steps that they take.

docs/architecture.md has an order in which to read it.
"""

from vectutor.support.caller import skip_frames_of

skip_frames_of(__name__)
