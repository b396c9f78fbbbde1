"""The instruction sets."""

from vectutor.support.caller import skip_frames_of

skip_frames_of(__name__)
