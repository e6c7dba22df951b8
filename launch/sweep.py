"""See `python -m launch.sweep --help`."""

import sys

from tfadv.cli.commands import launch

if __name__ == "__main__":
    sys.exit(launch("sweep"))
