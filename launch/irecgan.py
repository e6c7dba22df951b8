"""See `python -m launch.irecgan --help`."""

import sys

from tfadv.cli.commands import launch

if __name__ == "__main__":
    sys.exit(launch("irecgan"))
