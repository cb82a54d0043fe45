"""The switch between real kernels, and an MPI job on udp through it."""

import os
import sys
import unittest

import launch
from lab import USUAL_SOCKET_BUFFER, Lab, Port, lab_network, use_cubic
from network import Conditions, Network, private_network

TIMEOUT = 120
# Takes one connection, and says how much came.
SINK = """import socket
peer, _ = socket.create_server(("", 5001)).accept()
print("received", len(peer.makefile("rb").read()))"""
SOURCE = """import socket, sys, time
start = time.monotonic()
peer = socket.create_connection((sys.argv[1], 5001))
print(peer.getsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, 16).strip(b"\\0").decode())
peer.sendall(bytes(500_000))
peer.shutdown(socket.SHUT_WR)
peer.recv(1)
print("seconds", time.monotonic() - start)"""


class Switch(unittest.TestCase):
    def lab(self, *ports: Port) -> Lab:
        return self.enterContext(lab_network(os.environ["SWITCH"], ports))

    def send_by_tcp(self, network: Network) -> float:
        """From the last host to the first. Returns the seconds that it took."""
        output = launch.run_pair(network, [sys.executable, "-c", SINK],
                                 [sys.executable, "-c", SOURCE], TIMEOUT)
        self.assertRegex(output, r"\Acubic\nseconds \S+\nreceived 500000\n\Z")
        return float(output.split()[2])

    def test_cubic_gets_valid_marks_and_no_more_than_the_rate(self) -> None:
        lab = self.lab(Port(mbit=20, mark_bytes=5000), Port())
        self.assertGreater(self.send_by_tcp(lab), 500_000 * 8 / 20e6)
        port = lab.counters()[0]
        self.assertGreater(port.offered, 500_000 / 1500)
        self.assertGreater(port.marked, 0)
        # The kernel counts a packet only if its checksum holds.
        self.assertRegex(lab.hosts[0].run("nstat --ignore --noupdate IpExtInCEPkts"),
                         rf"IpExtInCEPkts +{port.marked} ")

    def test_loopback_and_veth_can_have_cubic_too(self) -> None:
        for hosts in (1, 2):
            with private_network(Conditions(hosts=hosts)) as network:
                use_cubic(network)
                self.send_by_tcp(network)

    def test_a_hosts_nic_has_a_rate(self) -> None:
        self.assertGreater(self.send_by_tcp(self.lab(Port(), Port(nic_mbit=20))),
                           500_000 * 8 / 20e6)

    def test_mpi_on_udp_is_exact_through_loss_drops_and_reordering(self) -> None:
        port = Port(mbit=200, queue_bytes=8000, loss_percent=1, delay_us=25, reorder_every=7,
                    reorder_us=300)
        lab = self.lab(port, port, port)
        environment = {**launch.ucx_environment("udp,self", [os.environ["LIBRARY"]]),
                       **launch.USE_UCX["mpich"], **USUAL_SOCKET_BUFFER, "UCX_NET_DEVICES": "net"}
        rank = launch.with_environment(
            environment, [os.path.abspath(os.environ["CHECKED"]), "--max-size", "40000", "p2p"])
        output = launch.run(launch.mpi_command(lab, "mpich", [rank] * 3), TIMEOUT)
        self.assertIn("checked: passed", output)
        self.assertTrue(any(one.resends for one in launch.require_carried(output, "udp", 3)))
        self.assertTrue(all(port.lost for port in lab.counters()), lab.counters())


if __name__ == "__main__":
    unittest.main()
