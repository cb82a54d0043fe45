"""Small networks with what real sites have and get wrong, each drawn from a seed."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

from cluster import DROP_TCP, DROP_UDP, REJECT_UDP, RESET_TCP, Machine, Nic

MTUS = (1280, 1400, 1500, 1500, 1500, 9000)
ICMP = "meta l4proto { icmp, ipv6-icmp }"
# Each is the rules of one direction. Most spare TCP, or stock would seldom run.
FIREWALLS = (
    [DROP_UDP], [REJECT_UDP], ["meta l4proto udp reject with icmpx admin-prohibited"],
    ["meta l4proto != tcp drop"], [f"{ICMP} drop"],
    ["ct state established accept", DROP_UDP],
    ["udp length > 600 drop"], ["udp length > 1300 drop", f"{ICMP} drop"],
    ["meta l4proto udp limit rate over 200/second drop"],
    ["meta l4proto udp numgen random mod 100 < 5 drop"],
    ["meta nfproto ipv6 drop"], ["meta nfproto ipv4 meta l4proto udp drop"],
    ["meta nfproto ipv4 reject"], [DROP_TCP], [RESET_TCP], ["ct state new drop"])


@dataclass(frozen=True)
class Placement:
    host: int
    has_library: bool


@dataclass(frozen=True)
class Scenario:
    machines: list[Machine]
    ranks: list[Placement]
    ucx: str
    settings: dict[str, str]  # stock's own, which both jobs get

    def __str__(self) -> str:
        ranks = (f"rank {number} on {self.machines[rank.host].name}"
                 + ("" if rank.has_library else ", without the library")
                 for number, rank in enumerate(self.ranks))
        settings = (f"{name}={value}" for name, value in self.settings.items())
        return "\n".join([*map(str, self.machines), *ranks, f"UCX {self.ucx}", *settings])


@dataclass(frozen=True)
class Subnet:
    number: int
    families: str  # "4", "6" or "46"
    mtu: int

    def address(self, family: str, host: int) -> str:
        return f"10.0.{self.number}.{host}" if family == "4" else f"fd00:{self.number}::{host}"

    def nic(self, name: str, host: int) -> Nic:
        return Nic(name, f"lan{self.number}",
                   [self.address(family, host) + {"4": "/24", "6": "/64"}[family]
                    for family in self.families], self.mtu)

    def default_routes(self) -> list[str]:
        return [f"{'0.0.0.0/0' if family == '4' else '::/0'} via {self.address(family, ROUTER)}"
                for family in self.families]


ROUTER = 254


class Dice(random.Random):
    def chance(self, percent: float) -> bool:
        return 100 * self.random() < percent

    def subnet(self, number: int) -> Subnet:
        return Subnet(number, self.choice(["4", "4", "46", "46", "6"]), self.choice(MTUS))

    def firewall(self, percent: float) -> list[str]:
        return self.choice(FIREWALLS) if self.chance(percent) else []

    def vary(self, nic: Nic) -> Nic:
        """One machine's NIC, set up unlike the others on its subnet."""
        addresses = list(nic.addresses)
        if len(addresses) > 1 and self.chance(15):
            addresses.remove(self.choice(addresses))
        if self.chance(10):  # an alias that no other machine has a route to
            addresses.insert(self.randint(0, len(addresses)), f"10.{self.randint(50, 250)}.0.1/24")
        return replace(nic, addresses=addresses, offload=self.chance(40),
                       mtu=self.choice(MTUS) if self.chance(15) else nic.mtu)

    def machine(self, number: int, home: Subnet, others: list[Subnet], clutter: list[str],
                is_routed: bool) -> Machine:
        nics = [self.vary(home.nic("eth0", number))]
        for index, subnet in enumerate(others, 1):
            if self.chance(85):
                nic = self.vary(subnet.nic(f"eth{index}", number))
                nics.append(replace(nic, switch=None) if self.chance(20) else nic)
        strays = {"docker0": "172.17.0.1/16", "bmc": f"169.254.0.{number}/16",
                  "virbr0": f"192.168.{number}.1/24"}
        nics += [Nic(name, None, [strays[name]]) for name in clutter if self.chance(80)]
        families = "".join("6" if ":" in one else "4" for one in nics[0].addresses
                           if one.startswith(("10.0.", "fd00")))
        routes = replace(home, families=families).default_routes()
        self.shuffle(nics)  # the kernel's order
        return Machine(f"node{number}", nics, routes if is_routed or self.chance(30) else [],
                       self.firewall(35), self.firewall(10), rp_filter=self.choice([0, 0, 1, 2]))

    def router(self, near: Subnet, far: Subnet) -> Machine:
        nics = [replace(subnet.nic(name, ROUTER), offload=False)
                for name, subnet in (("near", near), ("far", far))]
        return Machine("router", nics, outbound=[f"{ICMP} drop"] if self.chance(25) else [],
                       forwarding=self.firewall(40),
                       masquerades_on="near" if self.chance(35) else None)


def draw(seed: int, ucx: str | None = None) -> Scenario:
    dice = Dice(seed)
    count = dice.choice([2, 2, 3])
    near, *others = (dice.subnet(number) for number in range(dice.choice([1, 1, 2, 2, 3])))
    # With a router, the last machine is behind it.
    far = replace(near, number=9, mtu=dice.choice(MTUS)) if dice.chance(30) else None
    clutter = [name for name in ("docker0", "bmc", "virbr0") if dice.chance(12)]
    machines = [dice.machine(number, far if far and number == count else near, others, clutter,
                             bool(far)) for number in range(1, count + 1)]
    if far:
        machines.append(dice.router(near, far))

    hosts = [*range(count), *([dice.randrange(count)] if dice.chance(25) else [])]
    dice.shuffle(hosts)
    without = dice.randrange(len(hosts)) if dice.chance(20) else None
    settings = {}
    if dice.chance(25):
        settings["UCX_NET_DEVICES"] = "eth0"
    if dice.chance(10):
        settings["UCX_TCP_AF_PRIO"] = "inet6,inet"
    return Scenario(machines, [Placement(host, rank != without) for rank, host in enumerate(hosts)],
                    ucx or dice.choice(["1.13", "1.22"]), settings)
