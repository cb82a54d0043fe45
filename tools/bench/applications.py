"""Real applications on two ranks of Open MPI, sized so that communication matters."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from comparison import Measure
from network import Network
from programs import APPLICATIONS, Parameters, Stack, find, on_device, run_mpi

SINK = """import socket
listener = socket.create_server(("", 9))
print(flush=True)
flow, _ = listener.accept()
while flow.recv(1 << 20): pass"""
SOURCE = """import socket, sys
flow = socket.create_connection((sys.argv[1], 9))
while True: flow.sendall(bytes(1 << 20))"""

WATER = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
SOL 216
"""
DYNAMICS = """dt = 0.002
coulombtype = PME
rcoulomb = 0.7
rvdw = 0.7
nstlist = 10
"""


@contextmanager
def _cross_traffic(network: Network) -> Iterator[None]:
    """A CUBIC flow from the third host to the first, if there is a third."""
    # Beside spinning ranks it would starve, and congest the link only for a transport that yields.
    urgent = ["chrt", "--fifo", "1"] if os.geteuid() == 0 else []
    with ExitStack() as stack:
        def start(host: int, *arguments: str) -> subprocess.Popen[bytes]:
            process = stack.enter_context(subprocess.Popen(
                [*urgent, *network.hosts[host].enter, sys.executable, "-c", *arguments],
                stdout=subprocess.PIPE))
            stack.callback(process.kill)
            return process

        if len(network.hosts) > 2:
            ready = start(0, SINK).stdout
            assert ready and ready.readline()
            start(2, SOURCE, network.address(0))
        yield


def _run(network: Network, stack: Stack, folder: str, *program: str) -> tuple[float, str]:
    """The seconds from launch to exit, and the output."""
    with _cross_traffic(network):
        start = time.monotonic()
        output = run_mpi(network, on_device(stack, network), "openmpi", 2,
                         ["env", "--chdir", folder, *program])
        return time.monotonic() - start, output


def hpcc(stack: Stack, parameters: Parameters) -> Measure:
    """Keys are `seconds`, and RandomAccess's `updates` a second."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
        with tempfile.TemporaryDirectory() as folder:
            text = re.sub(r"(?m)^\d+(?= +Ps)", "1", example)
            text = re.sub(r"(?m)^\d+(?= +Ns)", str(parameters["order"]), text)
            Path(folder, "hpccinf.txt").write_text(text)
            seconds = _run(network, stack, folder, "hpcc")[0]
            summary = Path(folder, "hpccoutf.txt").read_text()
        find("^(Success=1)", summary)
        return {"seconds": seconds,
                "updates": 1e9 * float(find(r"^MPIRandomAccess_GUPs=(\S+)", summary))}
    return measure


def lammps(stack: Stack, _: Parameters) -> Measure:
    """The one key is `seconds`."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        seconds, output = _run(network, stack, str(APPLICATIONS),
                               "lmp", "-in", "melt.lammps", "-log", "none")
        find("^(energy is conserved)", output)
        return {"seconds": seconds}
    return measure


def gromacs(stack: Stack, parameters: Parameters) -> Measure:
    """A box of 216 water molecules. The one key is `seconds`."""
    def measure(network: Network, _: Sequence[str]) -> Mapping[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "topol.top").write_text(WATER)
            Path(folder, "grompp.mdp").write_text(DYNAMICS)
            subprocess.run(["gmx", "grompp", "-c", "/usr/share/gromacs/top/spc216.gro"],
                           cwd=folder, check=True, capture_output=True)
            seconds, output = _run(network, stack, folder, "gmx_mpi", "mdrun", "-ntomp", "1",
                                   "-nsteps", str(parameters["steps"]))
        find("^(Performance:)", output)
        return {"seconds": seconds}
    return measure
