"""Private networks of any shape: named machines with NICs, routes and firewalls.

    with cluster([Machine("a", [Nic("net", "lan", ["10.0.0.1/24"])]),
                  Machine("b", [Nic("net", "lan", ["10.0.0.2/24"])], inbound=[DROP_UDP])]) as net:
        net.cut(0, "net")

Each NIC is a veth, whose other end is on a bridge in a namespace that stands for the switches.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

from network import Conditions, Host, Network

DROP_UDP = "meta l4proto udp drop"
REJECT_UDP = "meta l4proto udp reject"
DROP_TCP = "meta l4proto tcp drop"
RESET_TCP = "meta l4proto tcp reject with tcp reset"

# How a link is lost: with no sign on the machine, by its carrier, or by a command.
Cut = Literal["silently", "carrier", "down"]


@dataclass(frozen=True)
class Nic:
    name: str
    switch: str | None  # without one, it has a carrier and leads nowhere
    addresses: Sequence[str]  # each with its prefix length
    mtu: int = 1500
    mbit: int = 0  # the rate at which it sends, if that is limited
    offload: bool = True  # with it, a segmented send passes whole, whatever the MTUs on its way

    def __str__(self) -> str:
        return (f"{self.name}: {' '.join(self.addresses)}, MTU {self.mtu}, "
                + (f"on switch {self.switch}" if self.switch else "leads nowhere")
                + ("" if self.offload else ", no offload")
                + (f", {self.mbit} Mbit/s" if self.mbit else ""))


@dataclass(frozen=True)
class Machine:
    name: str
    nics: Sequence[Nic]
    routes: Sequence[str] = ()  # as for `ip route add`
    # Rules of nftables. Loopback is exempt, and so is IPv6's neighbour discovery.
    inbound: Sequence[str] = ()
    outbound: Sequence[str] = ()
    forwarding: Sequence[str] | None = None  # a router has these, if only an empty list
    masquerades_on: str | None = None
    rp_filter: int = 0

    def __str__(self) -> str:
        lines = [*map(str, self.nics), *(f"route {route}" for route in self.routes),
                 *(f"inbound: {rule}" for rule in self.inbound),
                 *(f"outbound: {rule}" for rule in self.outbound),
                 *(f"forwarding: {rule}" for rule in self.forwarding or ()),
                 *([f"masquerades on {self.masquerades_on}"] if self.masquerades_on else []),
                 *([f"rp_filter={self.rp_filter}"] if self.rp_filter else [])]
        return "\n    ".join([self.name, *lines])


def _chain(hook: str, rules: Sequence[str], kind: str = "filter") -> str:
    return (f"add chain inet firewall {hook} {{ type {kind} hook {hook} priority 0; }}; "
            f"flush chain inet firewall {hook}; "
            + "".join(f"add rule inet firewall {hook} {rule}; " for rule in rules))


@dataclass(frozen=True)
class Cluster(Network):
    """Hosts are numbered as its machines are."""

    machines: Sequence[Machine]
    switches: Host

    def address(self, host: int) -> str:
        return self.machines[host].nics[0].addresses[0].split("/")[0]

    def set_firewall(self, host: int, inbound: Sequence[str] = (),
                     outbound: Sequence[str] = ()) -> None:
        """Replaces the rules, in one step."""
        discovery = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept"
        self.hosts[host].run("nft add table inet firewall; "
                             + _chain("input", ["iif lo accept", discovery, *inbound])
                             + _chain("output", ["oif lo accept", discovery, *outbound]))

    def cut(self, host: int, nic: str, how: Cut = "silently") -> None:
        if how == "down":
            self.hosts[host].run(f"ip link set {nic} down")
        else:
            change = "nomaster" if how == "silently" else "down"
            self.switches.run(f"ip link set {_port(host, nic)} {change}")

    def mend(self, host: int, nic: str) -> None:
        switch = next(one.switch for one in self.machines[host].nics if one.name == nic)
        self.hosts[host].run(f"ip link set {nic} up")
        self.switches.run(f"ip link set {_port(host, nic)} master {switch} up")
        self.switches.wait_until_up(_port(host, nic))

    def bytes_received(self, host: int) -> dict[str, int]:
        """By each of its NICs, since the network was made."""
        links = json.loads(self.hosts[host].run("ip -json -statistics link"))
        return {link["ifname"]: link["stats64"]["rx"]["bytes"]
                for link in links if link["ifname"] != "lo"}


def _port(host: int, nic: str) -> str:
    return f"h{host}-{nic}"


def _plug_in(net: Cluster, index: int) -> None:
    machine, host = net.machines[index], net.hosts[index]
    # Without duplicate address detection, IPv6 works from the first moment.
    host.run(f"sysctl --write net.ipv6.conf.default.accept_dad=0 "
             f"net.ipv4.conf.all.rp_filter={machine.rp_filter} net.ipv4.conf.default.rp_filter=0 "
             + " ".join(f"net.{family}.conf.all.forwarding={int(machine.forwarding is not None)}"
                        for family in ("ipv4", "ipv6")))
    net.switches.batch("ip", (
        f"link add {_port(index, nic.name)} mtu {nic.mtu} up "
        + (f"master {nic.switch} " if nic.switch else "")
        + f"type veth peer name {nic.name} mtu {nic.mtu} netns {host.pid}" for nic in machine.nics))
    host.batch("ip", [
        *(f"link set {nic.name} up" + ("" if nic.offload else " gso_max_segs 1")
          for nic in machine.nics),
        *(f"address add {address} dev {nic.name}"
          for nic in machine.nics for address in nic.addresses),
        *(f"route add {route}" for route in machine.routes)])
    host.run("mount --types sysfs sysfs /sys")  # where UCX's tcp looks for devices
    for nic in machine.nics:
        if nic.mbit:
            host.run(f"tc qdisc add dev {nic.name} root tbf rate {nic.mbit}mbit "
                     "burst 128k limit 2m")


def _filter(net: Cluster, index: int) -> None:
    machine = net.machines[index]
    if machine.inbound or machine.outbound:
        net.set_firewall(index, machine.inbound, machine.outbound)
    if machine.forwarding is not None:
        nat = [f"oif {machine.masquerades_on} masquerade random"] if machine.masquerades_on else []
        net.hosts[index].run("nft add table inet firewall; " + _chain("forward", machine.forwarding)
                             + _chain("postrouting", nat, "nat"))


def _wait_until_up(host: Host) -> None:
    while any(link["operstate"] != "UP" for link in json.loads(host.run("ip -json link"))
              if link["ifname"] != "lo"):
        time.sleep(0.01)


@contextmanager
def cluster(machines: Sequence[Machine]) -> Iterator[Cluster]:
    with ExitStack() as stack:
        switches = Host(stack)
        switches.run("sysctl --write net.ipv6.conf.default.disable_ipv6=1")
        names = {nic.switch for machine in machines for nic in machine.nics if nic.switch}
        switches.batch("ip", (f"link add {name} up type bridge mcast_snooping 0" for name in names))
        hosts = [Host(stack, switches, machine.name) for machine in machines]
        net = Cluster(Conditions(hosts=len(hosts)), hosts, machines, switches)
        for index in range(len(hosts)):
            _plug_in(net, index)
            _filter(net, index)
        for host in (switches, *hosts):
            _wait_until_up(host)
        yield net


def on_one_switch(count: int, mbit: int = 0) -> list[Machine]:
    """node1 at 10.0.0.1, and so on."""
    return [Machine(f"node{number}", [Nic("net", "lan", [f"10.0.0.{number}/24"], mbit=mbit)])
            for number in range(1, count + 1)]


def with_two_links(dead: str = "", mbit: int = 0) -> list[Machine]:
    """node1 and node2, on 10.0.0.0/24 by the NIC `net` and on 10.0.1.0/24 by `spare`.

    If one of those is dead, the other has the default route, for which UCX ranks it lower.
    """
    def machine(number: int) -> Machine:
        nics = [Nic(name, None if name == dead else f"to-{name}", [f"10.0.{subnet}.{number}/24"],
                    mbit=mbit) for subnet, name in enumerate(("net", "spare"))]
        gateway = f"10.0.{int(dead == 'net')}.254"
        return Machine(f"node{number}", nics, [f"default via {gateway}"] if dead else [])
    return [machine(1), machine(2)]
