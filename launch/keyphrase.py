"""See `python -m launch.keyphrase --help`."""

import sys

from tfadv.cli.commands import launch

if __name__ == "__main__":
    sys.exit(launch("keyphrase"))
