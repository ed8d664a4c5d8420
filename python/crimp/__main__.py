"""The `crimp` command."""

import signal
import sys

from . import _library


def main() -> int:
    # Undo Python's own handler, so that Ctrl-C ends this as they do any tool.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _library.run_as_main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
