"""`python -m vectutor`, for when the `vectutor` command is not on PATH."""

import sys

from vectutor.cli import main

if __name__ == "__main__":
    sys.exit(main())
