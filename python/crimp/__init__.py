"""Makes finished on-device models smaller."""

from ._commands import compress, decompress, diff, generate, inspect, pack, verify
from ._library import CrimpError, CrimpWarning, UsageError, version
from ._report import Outcome, Report, Result

__version__ = version()

__all__ = [
    "CrimpError",
    "CrimpWarning",
    "Outcome",
    "Report",
    "Result",
    "UsageError",
    "compress",
    "decompress",
    "diff",
    "generate",
    "inspect",
    "pack",
    "verify",
]
