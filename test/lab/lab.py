"""Private IPv4 networks of many hosts, around a switch that forwards packet by packet.

    with lab_network(switch, [Port(mbit=100, queue_bytes=32 << 10)] * 9) as lab:
        launch.run(launch.mpi_command(lab, "mpich", ranks), timeout=60)
        print(lab.counters()[0].dropped)

`switch` is the program lab-switch. It needs access to /dev/net/tun, and no other privilege.
"""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from network import Conditions, Host, Network

MOST_HOSTS = 254
# Linux's usual net.core.rmem_max. A namespace cannot lower it, so jobs must ask for no more.
USUAL_SOCKET_BUFFER = {"UCSHIM_UDP_SOCKET_BUFFER": "208k"}
ETHERNET_HEADER_BYTES = 14


@dataclass(frozen=True)
class Port:
    """The way from the switch to one host. 0 is no limit, or none; port.hpp has the details."""

    mbit: float = 0
    flow_mbit: float = 0
    queue_bytes: int = 0
    mark_bytes: int = 0  # with it on any port, every host's TCP asks for ECN
    loss_percent: float = 0
    delay_us: float = 0  # a round trip passes two ports
    jitter_us: float = 0
    reorder_every: int = 0
    reorder_us: float = 0
    # The other way: the rate of the host's own NIC, whose queue is in the host's kernel.
    nic_mbit: float = 0
    nic_packets: int = 1000

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not value >= 0:
                raise ValueError(f"a port's {name} cannot be {value}")


@dataclass(frozen=True)
class Counters:
    """Packets for one host, since the network was made."""

    offered: int
    lost: int  # at random
    dropped: int  # by a full queue
    marked: int


@dataclass(frozen=True)
class Lab(Network):
    switch: subprocess.Popen[bytes]

    def counters(self) -> list[Counters]:
        assert self.switch.stdin and self.switch.stdout
        try:
            self.switch.stdin.write(b"?")
            return [Counters(**port) for port in json.loads(self.switch.stdout.readline())]
        except (BrokenPipeError, json.JSONDecodeError):
            raise OSError(f"the lab's switch ended with status {self.switch.wait()}") from None

    def packets_lost(self) -> int:
        return sum(port.lost + port.dropped for port in self.counters())


def use_cubic(network: Network) -> None:
    """Makes TCP what most users have, on any private network, whatever this machine's default.

    By route, since a namespace may choose only among the defaults that the machine allows.
    """
    for host in network.hosts:
        routes = host.run("ip -4 route show table all").splitlines()
        host.batch("ip", (f"route change {route.replace('linkdown', '')} congctl cubic"
                          for route in routes if not route.startswith("broadcast")))
        # What one job's connections have learnt must not help the next job's.
        host.run("sysctl --write net.ipv4.tcp_no_metrics_save=1")


def _mac(index: int) -> str:
    return f"02:00:00:00:00:{index:02x}"


def _configure(lab: Lab, index: int, port: Port, mtu: int) -> None:
    host, device = lab.hosts[index], lab.conditions.device
    host.batch("ip", [
        # The long queue is the tap's own, which must lose nothing while the switch is busy.
        f"link set port{index} name {device} address {_mac(index)} mtu {mtu} txqueuelen 30000",
        f"link set {device} addrgenmode none",
        f"link set {device} up",
        f"address add {lab.address(index)}/24 dev {device}",
        # All namespaces share one ARP cache of 1,024 entries, but permanent ones do not count.
        *(f"neighbour add {lab.address(other)} lladdr {_mac(other)} dev {device} nud permanent"
          for other in range(len(lab.hosts)) if other != index)])
    host.run("mount --types sysfs sysfs /sys")  # where UCX's tcp looks for devices
    if port.nic_mbit:
        frame = mtu + ETHERNET_HEADER_BYTES
        host.run(f"tc qdisc replace dev {device} root tbf rate {port.nic_mbit}mbit "
                 f"burst {2 * frame} limit {port.nic_packets * frame}")
    while "state DOWN" in host.run(f"ip link show {device}"):
        time.sleep(0.01)


@contextmanager
def lab_network(switch: str | Path, ports: Sequence[Port], mtu: int = 1500) -> Iterator[Lab]:
    """One host for each port. Their TCP is CUBIC."""
    if not 2 <= len(ports) <= MOST_HOSTS:
        raise ValueError(f"the lab takes 2 to {MOST_HOSTS} hosts, not {len(ports)}")
    with ExitStack() as stack:
        first = Host(stack)
        hosts = [first, *(Host(stack, first) for _ in ports[1:])]
        process = stack.enter_context(subprocess.Popen(
            [*first.enter, Path(switch).resolve(), json.dumps(list(map(asdict, ports)))],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
        lab = Lab(Conditions(hosts=len(hosts), mtu=mtu, offload=False), hosts, process)
        lab.counters()  # An answer shows that the devices exist.
        first.batch("ip", (f"link set port{index} netns {host.pid}"
                           for index, host in enumerate(hosts)))
        for index, port in enumerate(ports):
            _configure(lab, index, port, mtu)
        use_cubic(lab)
        if any(port.mark_bytes for port in ports):
            for host in hosts:
                host.run("sysctl --write net.ipv4.tcp_ecn=1")
        yield lab
