"""The frame that .pte and .ptd files share: a header, a FlatBuffer, segments."""

import struct


def segment_base(size):
    return -(-size // 128) * 128


def frame(body, header, segments):
    """Puts `header` after the FlatBuffer's identifier, and moves its root to match."""
    root = struct.pack("<I", struct.unpack_from("<I", body)[0] + len(header))
    head = root + body[4:8] + header + body[8:]
    return head.ljust(segment_base(len(head)), b"\0") + segments
