"""See `python -m launch.wgan --help`."""

import sys

from tfadv.cli.commands import launch

if __name__ == "__main__":
    sys.exit(launch("wgan"))
