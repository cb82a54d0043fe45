"""The networks that benchmarks run on. TCP is CUBIC on all of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cluster import Machine, cluster
from lab import Port, lab_network, use_cubic
from network import Conditions, Network, private_network
from options import chosen

KIB = 1 << 10


@dataclass(frozen=True)
class Site:
    machines: Sequence[Machine]


# Loopback or a veth pair; machines on bridges; or the lab's switch, with a port for each host.
Topology = Conditions | Site | Sequence[Port]

LOOPBACK = "loopback"
LINKS: Mapping[str, Port] = {
    "unlimited": Port(),
    "clean": Port(mbit=500, delay_us=25, queue_bytes=4096 * KIB),
    "reordering": Port(mbit=300, delay_us=25, queue_bytes=1024 * KIB, reorder_every=2,
                       reorder_us=1000),
    "long": Port(mbit=500, delay_us=10_000, queue_bytes=4096 * KIB),
    "shallow": Port(mbit=100, delay_us=25, queue_bytes=32 * KIB),
    "shallow_200": Port(mbit=200, delay_us=25, queue_bytes=32 * KIB),
    # Any faster, and the switch and the cross traffic leave the ranks no CPU.
    "congested": Port(mbit=150, delay_us=25, queue_bytes=64 * KIB),
    "ecn": Port(mbit=100, delay_us=25, queue_bytes=256 * KIB, mark_bytes=30_000),
    "slow_nic": Port(delay_us=25, nic_mbit=100, nic_packets=1000),
    "lossy": Port(mbit=300, delay_us=25, queue_bytes=1024 * KIB, loss_percent=1),
    "capped_flows": Port(mbit=400, flow_mbit=100, delay_us=25, queue_bytes=256 * KIB),
}


@contextmanager
def network_of(topology: Topology) -> Iterator[Network]:
    if isinstance(topology, (Conditions, Site)):
        with (cluster(topology.machines) if isinstance(topology, Site)
              else private_network(topology)) as network:
            use_cubic(network)
            yield network
    else:
        with lab_network(chosen.test_file("lab/lab-switch"), topology) as lab:
            yield lab
