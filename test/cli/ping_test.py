"""`ucshim ping`, between two hosts."""

import re
import subprocess
import sys
import unittest
from collections.abc import Mapping

from harness import DEVICE, PROGRAM, Case, Outcome, drop, finish
from network import Conditions

QUICK = ("--duration", "20ms", "--timeout", "60s")
BANDWIDTH = r"bandwidth +(?!0\.0 )[\d.]+ [MG]bit/s out.*\nbandwidth +(?!0\.0 )[\d.]+ [MG]bit/s back"


class Ping(Case):
    conditions = Conditions(hosts=2)

    def listen(self, *options: str, env: Mapping[str, str] | None = None
               ) -> subprocess.Popen[bytes]:
        listener = self.start([PROGRAM, "ping", "--listen", *options], env, self.far)
        assert listener.stderr
        self.assertIn(b"listening on TCP port", listener.stderr.readline())
        return listener

    def ping(self, *options: str, env: Mapping[str, str] | None = None,
             listener: subprocess.Popen[bytes] | None = None) -> Outcome:
        """Both ends must come to the same verdict."""
        listener = listener or self.listen(env=env)
        outcome = self.ucshim("ping", self.network.address(1), *(options or QUICK), env=env)
        self.assertEqual(finish(listener).status, outcome.status, outcome)
        return outcome

    def test_a_sound_path(self) -> None:
        for ipv6, mtu in ((False, 1500), (True, 9000)):
            self.use_network(Conditions(hosts=2, ipv6=ipv6, mtu=mtu))
            outcome = self.ping()
            self.expect(outcome, 0, BANDWIDTH, r"\A\Z")
            for row in (rf"path +udp from net \({self.network.address(0)}, MTU {mtu}\) to net",
                        "reachable +yes", f"path MTU +{mtu} bytes\n", "loss +0% out, 0% back",
                        "result +sound"):
                self.assertRegex(outcome.out, row)
            times = [float(time) for time in re.findall(r"(?:min|median|%|max) ([\d.e+]+)[, ]",
                                                        outcome.out)]
            self.assertEqual((len(times), times), (6, sorted(times)))
            self.assertGreater(times[0], 0)

    def test_the_path_mtu_counts_the_headers_of_the_family_in_use(self) -> None:
        self.use_network(Conditions(hosts=2, ipv6=True, dual_stack_server=True))
        self.expect(self.ping(), 0, "path MTU +1500 bytes\n")

    def test_a_bad_verbs_setting_stops_only_a_test_of_verbs(self) -> None:
        env = {"UCX_IB_SL": "bad"}
        self.expect(self.ping(env=env), 0)
        self.expect(self.ucshim("ping", "-t", "ud_verbs", self.network.address(1), env=env), 1,
                    err='UCX_IB_SL="bad" is not valid')

    def test_unequal_mtus(self) -> None:
        self.near.run("ip link set net mtu 9000")
        self.expect(self.ping(), 0, "path MTU +1500 bytes\n")

    def test_a_hop_that_drops_large_packets(self) -> None:
        self.use_network(Conditions(hosts=2, offload=False))
        drop(self.far, "meta length > 1400")
        self.expect(self.ping(), 3, "path MTU +1400 bytes; larger packets vanish.* 1500")

    def test_loss_is_measured_in_its_direction(self) -> None:
        drop(self.near, "numgen inc mod 10 == 0")
        outcome = self.ping()
        self.expect(outcome, 3, r"loss +0% out, (9\.\d+|10(\.\d+)?)% back")
        self.assertRegex(outcome.out, "path MTU +1500 bytes\n")

    def test_a_firewall_is_found_in_its_direction(self) -> None:
        for side, advice in ((1, "on the way there"), (0, "on the way back")):
            self.use_network(self.conditions)
            drop(self.network.hosts[side], "")
            self.expect(self.ping("--timeout", "2s", "--duration", "20ms"), 3,
                        f"no answer from UDP 192.0.2.2:.*{advice}\npath in use +TCP 192.0.2.2:.*\n"
                        + BANDWIDTH)

    def test_the_documented_ports_are_enough(self) -> None:
        for host in self.network.hosts:
            drop(host, "udp dport != 40000-40255")
        listener = self.listen("--port", "4000", self.network.address(1),
                               env={"UCSHIM_UDP_PORT_RANGE": "40000-40255"})
        self.expect(self.ping("--port", "4000", *QUICK, listener=listener,
                              env={"UCSHIM_UDP_PORT_RANGE": "40000-40255"}), 0)

    def test_ucx_conf_chooses_the_ports(self) -> None:
        for host in self.network.hosts:
            drop(host, "udp dport != 40000-40255")
        self.write_ucx_conf(UCSHIM_UDP_PORT_RANGE="40000-40255")
        self.expect(self.ping("--duration", "20ms"), 0)

    def test_ucx_conf_chooses_the_device_unless_the_user_does(self) -> None:
        self.write_ucx_conf(UCX_NET_DEVICES="eth9")
        self.expect(self.ping(), 1, err='no device "eth9", which UCX_NET_DEVICES in ucx.conf asks')
        self.expect(self.ping(env={"UCX_NET_DEVICES": "net"}), 0)
        self.expect(self.ping("-d", "net", *QUICK, listener=self.listen("-d", "net")), 0)

    def test_a_long_run_shows_progress(self) -> None:
        self.listen()
        client = self.start([PROGRAM, "ping", self.network.address(1), "--duration", "1h",
                             "--timeout", "60"])
        assert client.stderr
        self.assertRegex(client.stderr.readline(), rb"round trips, \d+ of 3600 s: \d+ sent")

    def test_either_end_notices_that_the_other_has_died(self) -> None:
        for victim in (0, 1):
            ends = [self.listen(), self.start([PROGRAM, "ping", self.network.address(1),
                                               "--duration", "1h", "--timeout", "60"])]
            assert ends[1].stdout
            ends[1].stdout.readline()
            ends[victim].kill()
            self.expect(finish(ends[1 - victim]), 1, err="the other end has left")

    def test_nobody_listens(self) -> None:
        self.expect(self.ucshim("ping", self.network.address(1), "--timeout", "50ms"), 1,
                    err="cannot connect to TCP port 13338 of 192.0.2.2: .*--listen")

    def test_hosts_and_ports_as_people_write_them(self) -> None:
        for host, port, meant in ((" 127.0.0.1 ", "0100", "100 of 127.0.0.1"),
                                  ("[::1]", " 4000 ", "4000 of ::1")):
            with self.subTest(host):
                self.expect(self.ucshim("ping", host, "--port", port, "--timeout", "1ms"), 1,
                            err=f"cannot connect to TCP port {meant}: ")

    def test_listening_on_the_other_ends_address(self) -> None:
        self.expect(self.ucshim("ping", "--listen", self.network.address(1)), 1,
                    err="cannot listen on TCP port 13338 of 192.0.2.2: ")

    def test_the_port_is_taken(self) -> None:
        self.listen()
        self.expect(finish(self.start([PROGRAM, "ping", "--listen"], host=self.far)), 1,
                    err="cannot listen on TCP port 13338: .*in use")

    def test_the_listener_outlives_a_stray_connection(self) -> None:
        listener = self.listen()
        stray = ("import socket; socket.create_connection(('192.0.2.2', 13338))"
                 ".sendall(b'GET / HTTP/1.0\\r\\n\\r\\n')")
        self.expect(finish(self.start([sys.executable, "-c", stray])), 0)
        self.expect(self.ping(listener=listener), 0)

    def test_devices(self) -> None:
        self.expect(self.ping("--device", "eth9", *QUICK), 1, err='udp has no device "eth9"')
        self.expect(self.ping("--device", "lo", *QUICK), 1, err="loopback does not lead")
        self.expect(self.ping(listener=self.listen("--device", "eth9")), 1,
                    err='at the other end: udp has no device "eth9"')
        self.expect(self.ping(env={"UCX_NET_DEVICES": "mlx5_0:1,net"}), 0)

    def test_verbs(self) -> None:
        self.use_network(Conditions())  # The test device does not cross namespaces.
        options = ("--transport", "ud_verbs", "--device", "test0", *QUICK)
        env = {"LD_PRELOAD": DEVICE, "TEST_DEVICE_MTU": "2048"}
        outcome = self.ping(*options, env=env)
        self.expect(outcome, 0, r"ud_verbs from test0:1 \(LID.*\n.*\npath MTU +2048 bytes\n")
        self.assertRegex(outcome.out, BANDWIDTH)
        self.expect(self.ping(*options, env={**env, "TEST_DEVICE_LOSS": "10"}), 3, BANDWIDTH)
        self.expect(self.ping(*options, env={**env, "TEST_DEVICE_PORT_DOWN": "y"}), 1,
                    err="ud_verbs cannot use test0:1")


if __name__ == "__main__":
    unittest.main()
