"""Private networks of one or two hosts. They need no privileges and touch nothing outside."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

# ip and nft are not on an ordinary user's path.
os.environ["PATH"] += ":/usr/sbin:/sbin"


@dataclass(frozen=True)
class Conditions:
    hosts: int = 1  # one uses loopback; two are joined by a veth pair
    mtu: int | None = None
    ipv6: bool = False
    dual_stack_server: bool = False  # beside IPv6, the first host has IPv4
    dead_link_local: bool = False  # each host has a 169.254/16 interface that leads nowhere
    hidden: str | None = None  # a folder that looks empty
    loss_percent: float = 0
    lossy_protocols: tuple[str, ...] = ("udp",)
    # With offload a segmented send stays one packet, and so is lost whole or not at all.
    offload: bool = True
    udp_offload: bool = True  # without it, a veth stands in for a card that segments only TCP

    @property
    def device(self) -> str:
        return "lo" if self.hosts == 1 else "net"


class Host:
    """A network namespace, which lasts while a `cat` in it has its input open.

    With a name, it also has what makes UCX take it for a machine of its own.
    """

    def __init__(self, stack: ExitStack, first: Host | None = None, name: str = "") -> None:
        namespaces = ["--net", "--mount", *(["--uts", "--ipc"] if name else [])]
        is_root = os.geteuid() == 0
        if first:
            create = [*first.enter, "unshare"]
        else:
            create = ["unshare"] if is_root else ["unshare", "--map-root-user"]
        holder = stack.enter_context(subprocess.Popen(
            [*create, *namespaces, "sh", "-c", "echo && exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not (holder.stdout and holder.stdout.readline()):
            raise OSError("cannot make a network namespace: be root, or allow user namespaces")
        self.pid = holder.pid
        # Command prefixes: for use from another host, and from outside.
        self.switch = ["nsenter", f"--target={self.pid}", *namespaces, "--wd"]
        as_owner = [] if is_root else ["--user", "--preserve-credentials"]
        self.enter: list[str] = [*self.switch, *as_owner]
        self.run("ip link set lo up")
        if name:
            self._take_identity(name, Path(stack.enter_context(tempfile.TemporaryDirectory())))

    def _take_identity(self, name: str, scratch: Path) -> None:
        self.run(f"hostname {name}")
        for path, text in (("/proc/sys/kernel/random/boot_id", f"{uuid.uuid4()}\n"),
                           ("/etc/hosts", f"127.0.0.1 localhost {name}\n")):
            own = scratch / Path(path).name
            own.write_text(text)
            self.run(f"mount --bind {own} {path}")

    def run(self, command: str) -> str:
        return subprocess.check_output([*self.enter, *command.split()], text=True)

    def batch(self, program: str, commands: Iterable[str]) -> None:
        """Many commands of `ip` or `tc`, in one process."""
        subprocess.run([*self.enter, program, "-batch", "-"], text=True, check=True,
                       input="".join(f"{command}\n" for command in commands))

    def wait_until_up(self, device: str) -> None:
        while "state UP" not in self.run(f"ip link show {device}"):
            time.sleep(0.01)


@dataclass(frozen=True)
class Network:
    conditions: Conditions
    hosts: Sequence[Host]

    def address(self, host: int) -> str:
        if len(self.hosts) == 1:
            return "::1" if self.conditions.ipv6 else "127.0.0.1"
        return f"2001:db8::{host + 1}" if self.conditions.ipv6 else f"192.0.2.{host + 1}"

    def packets_lost(self) -> int:
        return sum(item["counter"]["packets"]
                   for host in self.hosts
                   for item in json.loads(host.run("nft --json list counters"))["nftables"]
                   if "counter" in item)


def _join(network: Network) -> None:
    near, far = network.hosts
    near.run(f"ip link add net type veth peer name net netns {far.pid}")
    suffix = "/64 nodad" if network.conditions.ipv6 else "/24"
    for index, host in enumerate(network.hosts):
        host.run(f"ip address add dev net {network.address(index)}{suffix}")
        host.run("ip link set net up")
        host.run("mount --types sysfs sysfs /sys")  # where UCX's tcp looks for devices
    if network.conditions.dual_stack_server:
        near.run("ip address add dev net 192.0.2.1/24")
    for index, host in enumerate(network.hosts):
        host.wait_until_up("net")
        if network.conditions.dead_link_local:
            # A real link usually has the gateway, for which UCX ranks it lower.
            host.run(f"ip route add default via {network.address(1 - index)}")
            host.run("ip link add bmc type veth peer name nowhere")
            host.run(f"ip address add dev bmc 169.254.0.{index + 1}/16")
            host.run("ip link set nowhere up")
            host.run("ip link set bmc up")
            host.wait_until_up("bmc")


def _impose(conditions: Conditions, host: Host) -> None:
    if conditions.ipv6 and conditions.hosts == 1 and not conditions.dual_stack_server:
        host.run("ip address delete 127.0.0.1/8 dev lo")
    if conditions.hidden:
        host.run(f"mount --types tmpfs none {conditions.hidden}")
    if conditions.mtu:
        host.run(f"ip link set {conditions.device} mtu {conditions.mtu}")
    if not conditions.offload:
        host.run(f"ip link set {conditions.device} gso_max_segs 1")
    if not conditions.udp_offload:
        host.run(f"ethtool --features {conditions.device} tx-udp-segmentation off gro on")
    if conditions.loss_percent:
        # On input, because a sender is told of what its own output rules drop.
        host.run(f"""nft add table inet loss; add counter inet loss lost;
                     add chain inet loss input {{ type filter hook input priority 0; }};
                     add rule inet loss input
                         meta l4proto {{ {",".join(conditions.lossy_protocols)} }}
                         numgen random mod 1000000 < {round(conditions.loss_percent * 10_000)}
                         counter name lost drop""")


@contextmanager
def private_network(conditions: Conditions) -> Iterator[Network]:
    with ExitStack() as stack:
        first = Host(stack)
        network = Network(conditions,
                          [first, *(Host(stack, first) for _ in range(conditions.hosts - 1))])
        if conditions.hosts > 1:
            _join(network)
        for host in network.hosts:
            _impose(conditions, host)
        yield network
