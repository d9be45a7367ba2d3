"""A seccomp filter, for what Landlock cannot see."""

from __future__ import annotations

import ctypes
import errno
import socket
import struct
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from bot_controller import kernel

ALLOW, _ASK_LAUNCHER, _KILL, FAIL = 0x7FFF0000, 0x7FC00000, 0x80000000, 0x00050000
_DENY = FAIL | errno.EPERM
# Runtimes take this one as a fact about the machine, and carry on.
_NO_SUCH_SOCKET = FAIL | errno.EAFNOSUPPORT

_DENIED = (
    *("msgctl", "msgget", "msgrcv", "msgsnd", "semctl", "semget", "semop", "semtimedop"),
    *("shmat", "shmctl", "shmget", "mq_open", "mq_unlink", "add_key", "keyctl", "request_key"),
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "perf_event_open", "bpf"),
    "io_uring_setup",  # Its operations pass no filter.
)
_OF_OWNERS = ("chown", "lchown", "fchown", "fchownat")
_OF_ATTRIBUTES = (  # An access list is one.
    *("setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)
SOCKET_TYPE_MASK = 0xF
_AF_NETLINK, _NETLINK_ROUTE = 16, 0
_MSG_FASTOPEN = 0x20000000  # It connects without `connect`.

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_FIRST_X32_NUMBER = 0x40000000
_SET_FILTER = 1
_NEW_LISTENER, _UNINTERRUPTED_ONCE_HEARD = 1 << 3, 1 << 5


class Network(Enum):
    NONE = auto()
    SWITCHBOARD = auto()
    """The launcher makes, binds and connects the sockets."""
    OPEN = auto()


class Is(NamedTuple):
    """A condition on the low 32 bits of an argument."""

    argument: int
    value: int
    mask: int = 0xFFFFFFFF


class Rule(NamedTuple):
    call: str
    action: int
    conditions: tuple[Is, ...] = ()


def rules(network: Network, *, has_unix_sockets: bool, guards_modes: bool) -> Iterator[Rule]:
    """The first that matches decides, and a call that matches none is allowed."""
    for name in _DENIED:
        yield Rule(name, _DENY)
    yield Rule("prlimit64", ALLOW, (Is(0, 0),))
    yield Rule("prlimit64", _DENY)
    for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        yield Rule(name, _DENY, (Is(flags, _MSG_FASTOPEN, _MSG_FASTOPEN),))
    if guards_modes:
        yield from _mode_rules()

    unix = Is(0, socket.AF_UNIX)
    if has_unix_sockets:
        yield Rule("socket", ALLOW, (unix,))
        yield Rule("socketpair", ALLOW, (unix,))
    else:  # One of a pair for datagrams could still send to any path.
        for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
            yield Rule("socketpair", ALLOW, (unix, Is(1, kind, SOCKET_TYPE_MASK)))
    if network is not Network.NONE:
        yield from _internet_rules(_ASK_LAUNCHER if network is Network.SWITCHBOARD else ALLOW)
    yield Rule("socket", _NO_SUCH_SOCKET)
    yield Rule("socketpair", _NO_SUCH_SOCKET)


def _mode_rules() -> Iterator[Rule]:
    yield from (Rule(name, _ASK_LAUNCHER) for name in ("chmod", "fchmod", "fchmodat"))
    yield Rule("fchmodat2", FAIL | errno.ENOSYS)  # libc then uses the older one.
    yield from (Rule(name, _DENY) for name in _OF_OWNERS)
    yield from (Rule(name, FAIL | errno.EOPNOTSUPP) for name in _OF_ATTRIBUTES)


def _internet_rules(action: int) -> Iterator[Rule]:
    yield Rule("socket", ALLOW, (Is(0, _AF_NETLINK), Is(2, _NETLINK_ROUTE)))  # for listing interfaces
    for family in (socket.AF_INET, socket.AF_INET6):
        for protocol in (0, socket.IPPROTO_TCP, socket.IPPROTO_UDP):
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                yield Rule("socket", action, (Is(0, family), Is(1, kind, SOCKET_TYPE_MASK), Is(2, protocol)))
    for name in ("bind", "listen", "connect"):
        yield Rule(name, action)


def install(wanted: list[Rule]) -> int | None:
    """Return the descriptor on which the launcher is asked, if any rule asks."""
    code = b"".join(_program(wanted))
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    asks = any(rule.action == _ASK_LAUNCHER for rule in wanted)
    flags = _NEW_LISTENER | _UNINTERRUPTED_ONCE_HEARD if asks else 0
    listener = kernel.call("seccomp", _SET_FILTER, flags, program)
    return listener if asks else None


def _program(wanted: list[Rule]) -> Iterator[bytes]:
    # Other architectures number their calls differently, and some hide arguments behind `socketcall`.
    yield _instruction(_LOAD, _ARCHITECTURE_OFFSET)
    yield _instruction(_IF_EQUAL, kernel.architecture(), else_skip=2)
    yield _instruction(_LOAD, _NUMBER_OFFSET)
    yield _instruction(_IF_AT_LEAST, _FIRST_X32_NUMBER, else_skip=1)
    yield _instruction(_RETURN, _KILL)
    for rule in wanted:
        # Built from its end, so that each test knows how much there is to skip.
        block = [_instruction(_RETURN, rule.action)]
        for condition in rule.conditions:
            block[:0] = [
                _instruction(_LOAD, _ARGUMENTS_OFFSET + 8 * condition.argument),
                _instruction(_AND, condition.mask),
                _instruction(_IF_EQUAL, condition.value, else_skip=len(block)),
            ]
        yield _instruction(_LOAD, _NUMBER_OFFSET)
        yield _instruction(_IF_EQUAL, kernel.number(rule.call), else_skip=len(block))
        yield from block
    yield _instruction(_RETURN, ALLOW)


def _instruction(operation: int, operand: int, else_skip: int = 0) -> bytes:
    return struct.pack("HBBI", operation, 0, else_skip, operand)
