"""The `sneq` command."""

import signal
import sys

from ._sneq import run_command_line


def main() -> int:
    """Runs the library's own command line."""
    # Python would hold Ctrl-C back until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command_line(["sneq", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
