"""Takes the network from a process and its children, with no privileges, as in a container."""

import ctypes
import errno
import platform
import socket
import struct
import sys

# By machine: the kernel's code for its calling convention, and the number of `socket`.
_CALLS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
_IO_URING_SETUP = 425  # it could make sockets too
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _BY_FILTER = 38, 22, 2


def can_go_offline() -> bool:
    return sys.platform == "linux" and platform.machine() in _CALLS


def go_offline() -> None:
    """A seccomp filter that refuses every socket but a local one. It cannot be taken back."""
    convention, socket_call = _CALLS[platform.machine()]
    steps = [  # what to do, how many steps to skip if so and if not, and with what
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 0, 7, convention),
        (_LOAD, 0, 0, 0),
        (_IF_AT_LEAST, 5, 0, 0x40000000),  # the calls of x32
        (_IF_EQUAL, 4, 0, _IO_URING_SETUP),
        (_IF_EQUAL, 0, 2, socket_call),
        (_LOAD, 0, 0, 16),
        (_IF_EQUAL, 0, 1, socket.AF_UNIX),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _REFUSE),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None, use_errno=True).prctl, ctypes.c_ulong
    if prctl(_NO_NEW_PRIVILEGES, word(1), word(0), word(0), word(0)) or prctl(
        _SET_SECCOMP, word(_BY_FILTER), program, word(0), word(0)
    ):
        raise OSError(ctypes.get_errno(), "The network cannot be closed")
