"""`ucshim check`, on four hosts around a bridge."""

import subprocess
import unittest
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from harness import PROGRAM, Case, Outcome, drop, finish
from network import Host

NAMES = ["node01", "node02", "node03", "node04"]
LIST = "node[01-04]"
QUICK = ("--duration", "20ms", "--timeout", "60s")


class Check(Case):
    def setUp(self) -> None:
        super().setUp()
        switch = self.near
        switch.run("ip link add name switch up type bridge")
        names = self.home / "hosts"
        names.write_text("".join(f"192.0.2.{index + 1} {name}\n"
                                 for index, name in enumerate(NAMES)))
        stack = self.enterContext(ExitStack())
        self.hosts = [Host(stack, switch) for _ in NAMES]
        for index, host in enumerate(self.hosts):
            switch.run(f"ip link add port{index} up master switch type veth "
                       f"peer name net netns {host.pid}")
            host.run(f"ip address add dev net 192.0.2.{index + 1}/24")
            host.run("ip link set net up gso_max_segs 1")
            host.run(f"mount --bind {names} /etc/hosts")
            host.wait_until_up("net")
            # With one rate everywhere, a busy test machine does not make some pair seem slow.
            self.limit_rate(index, "50mbit")

    def limit_rate(self, host: int, rate: str) -> None:
        self.hosts[host].run(f"tc qdisc replace dev net root tbf rate {rate} burst 8k limit 4m")

    def launch(self, *arguments: str, on: Sequence[int] = range(4),
               env: Mapping[int, Mapping[str, str]] | None = None
               ) -> list[subprocess.Popen[bytes]]:
        return [self.start([PROGRAM, "check", *arguments], (env or {}).get(index),
                           self.hosts[index]) for index in on]

    def check(self, *arguments: str, on: Sequence[int] = range(4),
              env: Mapping[int, Mapping[str, str]] | None = None) -> Outcome:
        """All hosts must end alike, and only the first may report."""
        first, *others = map(finish, self.launch(*arguments or (LIST, *QUICK), on=on, env=env))
        for other in others:
            self.assertEqual((other.status, other.out), (first.status, ""), (first, other))
        return first

    def expect_blame(self, outcome: Outcome, *patterns: str) -> None:
        self.expect(outcome, 1, "result +faulty")
        blamed = [line for line in outcome.out.splitlines() if line.startswith("bad ")]
        self.assertEqual(len(blamed), len(patterns), outcome.out)
        for line, pattern in zip(blamed, patterns):
            self.assertRegex(line, pattern)

    def test_a_sound_cluster(self) -> None:
        self.expect(self.check(), 0, r"\Atested +6 pairs of 4 hosts, on udp\n"
                    r"path MTU +min 1500, median 1500, max 1500\nRTT .* us\n"
                    r"bandwidth +min [1-9].* Mbit/s\nresult +sound\n\Z")

    def test_an_odd_number_of_hosts_from_slurms_list(self) -> None:
        slurm = {"SLURM_STEP_NODELIST": "node[02,04],node01", "SLURM_JOB_NODELIST": LIST}
        self.expect(self.check(*QUICK, on=(1, 0, 3), env=dict.fromkeys(range(4), slurm)), 0,
                    "3 pairs of 3 hosts")

    def test_the_report_survives_a_launcher_that_ends_all_at_the_first_failure(self) -> None:
        drop(self.hosts[1], "numgen inc mod 10 == 0")
        ranks = [word for host in self.hosts
                 for word in (":", "-n", "1", *host.switch, PROGRAM, "check", LIST, *QUICK)]
        outcome = finish(self.start(["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe",
                                     "--bind-to", "none", *ranks[1:]]))
        self.expect_blame(outcome, "bad host node02: .*it loses")

    def test_a_firewall_on_one_host(self) -> None:
        drop(self.hosts[2], "")
        self.expect_blame(self.check(LIST, "--duration", "20ms", "--timeout", "2s"),
                          "bad host node03: all its 3 pairs are bad, as from node01 to node03: "
                          ".*firewall on the way there")

    def test_one_lossy_link(self) -> None:
        drop(self.hosts[3], "ip saddr 192.0.2.2 numgen inc mod 10 == 0")
        self.expect_blame(self.check(),
                          r"bad link from node02 to node04: it loses (9|10)\S*% out, 0% back")

    def test_a_switch_port_with_a_small_mtu(self) -> None:
        drop(self.hosts[0], "meta length > 1400")
        self.expect_blame(self.check(), "bad host node01: .*the path MTU is 1400 bytes; larger")

    def test_a_slow_host(self) -> None:
        self.limit_rate(1, "2mbit")
        self.expect_blame(self.check(), r"bad host node02: .*it carries [\d.]+ Mbit/s, and the med")

    def test_a_host_that_never_starts(self) -> None:
        outcome = self.check(LIST, *QUICK, "--wait", "3s", on=(0, 1, 3))
        self.expect_blame(outcome, "bad host node03: cannot connect to TCP port 13338 of node03")
        self.assertIn("3 pairs of 3 hosts", outcome.out)

    def test_a_first_host_that_never_starts(self) -> None:
        self.expect(self.check(LIST, "--wait", "50ms", on=(1, 2)), 1,
                    err="node01, the first host in the list, has not called")

    def test_hosts_that_are_set_up_wrongly(self) -> None:
        outcome = self.check(env={0: {"UCX_UD_TIMEOUT": "soon"}, 2: {"UCX_NET_DEVICES": "eth9"}})
        self.expect_blame(outcome, 'bad host node01: UCX_UD_TIMEOUT="soon" is not valid',
                          'bad host node03: udp has no device "eth9"')

    def test_lists_that_differ(self) -> None:
        self.launch("node01", "node03", on=[1])
        self.expect_blame(self.check("node01", "node02", on=[0]),
                          "bad host node02: it was started with another list")

    def test_a_host_that_dies_during_the_check(self) -> None:
        first, second = self.launch("node01,node02", "--duration", "1h", on=(0, 1))
        assert first.stderr
        self.assertIn(b"round trips", first.stderr.readline())
        second.kill()
        self.expect_blame(finish(first), "bad host node02: it was lost during the check")


if __name__ == "__main__":
    unittest.main()
