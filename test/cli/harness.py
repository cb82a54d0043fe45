"""Runs the ucshim command on private networks."""

from __future__ import annotations

import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from launch import with_environment
from network import Conditions, Host, Network, private_network

PROGRAM = os.path.abspath(os.environ["PROGRAM"])
LIBRARY = os.path.realpath(os.environ["LIBRARY"])
DEVICE = os.path.abspath(os.environ["DEVICE"])
TIMEOUT = 180


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


def finish(process: subprocess.Popen[bytes], stdin: bytes | None = None) -> Outcome:
    out, err = process.communicate(stdin, timeout=TIMEOUT)
    return Outcome(process.returncode, os.fsdecode(out or b""), os.fsdecode(err or b""))


def read_until(source: IO[bytes] | int | None, wanted: str) -> str:
    assert source is not None
    descriptor = source if isinstance(source, int) else source.fileno()
    text = ""
    while wanted not in text:
        if not (select.select([descriptor], [], [], TIMEOUT)[0]
                and (more := os.read(descriptor, 4096))):
            raise AssertionError(f"{wanted!r} never followed {text!r}")
        text += os.fsdecode(more)
    return text


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def drop(host: Host, rule: str, protocols: str = "udp") -> None:
    """Drops the packets that arrive at `host` and match an nftables rule."""
    host.run(f"""nft add table inet wall;
                 add chain inet wall input {{ type filter hook input priority 0; }};
                 add rule inet wall input meta l4proto {{ {protocols} }} {rule} drop""")


def _stop(process: subprocess.Popen[bytes]) -> None:
    # A launcher needs SIGTERM to end its ranks.
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(subprocess.TimeoutExpired, ProcessLookupError):
                os.killpg(process.pid, number)
                process.wait(timeout=10)


class Case(unittest.TestCase):
    """Each test has a home folder and a network of its own, and none of the caller's settings."""

    conditions = Conditions()

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.use_network(self.conditions)

    def use_network(self, conditions: Conditions) -> None:
        self.network: Network = self.enterContext(private_network(conditions))
        self.near, self.far = self.network.hosts[0], self.network.hosts[-1]

    def start(self, command: Sequence[str], env: Mapping[str, str] | None = None,
              host: Host | None = None, **options: Any) -> subprocess.Popen[bytes]:
        """The process is the command itself: each of its prefixes executes the next."""
        base = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(self.home)}
        options = {**dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
                   "start_new_session": True, **options}
        process: subprocess.Popen[bytes] = self.enterContext(subprocess.Popen(
            [*(host or self.near).enter, *with_environment(env or {}, command)],
            env=base, **options))
        self.addCleanup(_stop, process)
        return process

    def ucshim(self, *arguments: str, env: Mapping[str, str] | None = None) -> Outcome:
        return finish(self.start([PROGRAM, *arguments], env))

    def expect(self, outcome: Outcome, status: int, out: str = "", err: str = "") -> None:
        """`out` and `err` are patterns to be found."""
        self.assertEqual(outcome.status, status, outcome)
        for text, pattern in ((outcome.out, out), (outcome.err, err)):
            if pattern:
                self.assertRegex(text, pattern, outcome)

    def write_ucx_conf(self, **variables: str) -> None:
        (self.home / "ucx.conf").write_text(
            "".join(f"{name}={value}\n" for name, value in variables.items()))

    def install(self, folder: str, with_library: bool = True) -> Path:
        """Lays the files out as an install does, and returns the program."""
        program = self.home / folder / "bin/ucshim"
        program.parent.mkdir(parents=True)
        shutil.copy(PROGRAM, program)
        if with_library:
            libraries = self.home / folder / os.environ["INSTALLED_LIBDIR"]
            shutil.copytree(Path(LIBRARY).parent / "ucshim", libraries / "ucshim")
            shutil.copy(LIBRARY, libraries)
        return program
