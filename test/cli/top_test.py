"""`ucshim top`, watching real MPI jobs."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import termios
import unittest
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness import DEVICE, PROGRAM, Case, drop, finish, read_until, wait_for

OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_mpi_yield_when_idle": "1"}
# The ranks exchange messages without end. Rank 0 forks a child, which must not count as a rank.
CHATTER = """if True:
    import os, time
    from mpi4py import MPI
    world = MPI.COMM_WORLD
    world.Barrier()
    if world.rank == 0 and os.fork() == 0:
        time.sleep(600)
        os._exit(0)
    pids = world.allgather(os.getpid())
    if world.rank == 0:
        print(*pids, flush=True)
    while True:
        request = world.issend(None, 1 - world.rank)
        world.recv()
        request.wait()
        time.sleep(0.001)"""
NOBODY = 65534


def busy_interface(rank: Any) -> Any:
    return max(rank["interfaces"], key=lambda interface: interface["totals"]["datagrams_sent"])


class Top(Case):
    """Other jobs of the same user may be running, so each test picks out its own ranks."""

    def start_job(self, transport: str = "udp", **env: str) -> None:
        self.job = self.start([PROGRAM, "run", "-t", transport, "-a", "mpiexec.openmpi", "-n", "2",
                               "--oversubscribe", "--bind-to", "none",
                               "/usr/bin/python3", "-c", CHATTER], {**OPEN_MPI, **env})
        self.pids = [int(pid) for pid in read_until(self.job.stdout, "\n").split()]
        self.addCleanup(self.kill_ranks)

    def kill_ranks(self) -> None:
        for pid in self.pids:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)  # Open MPI makes each rank a group's leader.
        self.pids = []

    def all_ranks(self, *command: str) -> list[Any]:
        outcome = finish(self.start([*(command or [PROGRAM]), "top", "--json", "-i", "200ms"]))
        self.expect(outcome, 0, err=r"\A\Z")
        return list(json.loads(outcome.out)["ranks"])

    def ranks_once(self, condition: Callable[[list[Any]], object]) -> list[Any]:
        ranks: list[Any] = []

        def look() -> object:
            ranks[:] = [rank for rank in self.all_ranks() if rank["pid"] in self.pids]
            return condition(ranks)

        wait_for(look)
        return ranks

    def test_a_running_job(self) -> None:
        self.start_job()
        ranks = self.ranks_once(
            lambda ranks: all(busy_interface(rank)["per_second"]["messages_sent"] for rank in ranks))
        self.assertEqual([(rank["rank"], rank["pid"], rank["stopped"]) for rank in ranks],
                         [(0, self.pids[0], False), (1, self.pids[1], False)])
        for rank, other in zip(ranks, reversed(self.pids)):
            interface = busy_interface(rank)
            self.assertEqual((interface["transport"], interface["device"]), ("udp", "lo"))
            # A rank sends a few messages each time round, and then sleeps for a millisecond.
            self.assertLess(interface["per_second"]["messages_sent"], 10_000)
            self.assertGreater(interface["totals"]["datagrams_received"], 0)
            [peer] = [peer for peer in interface["peers"] if f"pid {other})" in peer["peer"]]
            self.assertIn(f"(host {os.uname().nodename[:15]}, ", peer["peer"])
            self.assertGreater(min(peer["cwnd"], peer["rwnd"]), 0)
        self.expect(self.ucshim("top", "-i", "200ms"), 0,
                    rf"\n +1 +{self.pids[1]} python3 +udp/lo +\d")

    def test_a_lossy_job_on_ud_verbs(self) -> None:
        self.start_job("ud_verbs", LD_PRELOAD=DEVICE, TEST_DEVICE_LOSS="5")
        ranks = self.ranks_once(lambda ranks: all(
            interface["per_second"]["messages_sent"] and interface["totals"]["retransmits"]
            and interface["peers"][0]["rtt_seconds"] for interface in map(busy_interface, ranks)))
        self.assertEqual([rank["pid"] for rank in ranks], self.pids)
        for rank, other in zip(ranks, reversed(self.pids)):
            interface = busy_interface(rank)
            self.assertEqual((interface["transport"], interface["device"]), ("ud_verbs", "test0:1"))
            [peer] = [peer for peer in interface["peers"] if f"pid {other})" in peer["peer"]]
            self.assertIn(f"(host {os.uname().nodename[:15]}, ", peer["peer"])
            self.assertGreater(min(peer["cwnd"], peer["rwnd"]), 0)
        self.expect(self.ucshim("top", "-i", "200ms"), 0,
                    rf"\n +1 +{self.pids[1]} python3 +ud_verbs/test0:1 +\d")

    def test_a_forked_child_is_no_rank(self) -> None:
        self.start_job()
        children = Path(f"/proc/{self.pids[0]}/task/{self.pids[0]}/children")
        [child] = map(int, children.read_text().split())
        wait_for(lambda: child not in [rank["pid"] for rank in self.all_ranks()])

    def test_a_job_that_hangs_and_is_then_stopped(self) -> None:
        self.start_job()
        self.ranks_once(lambda ranks: busy_interface(ranks[1])["totals"]["messages_sent"] > 100)
        drop(self.near, "", "udp, tcp")
        self.ranks_once(lambda ranks: any(
            busy_interface(rank)["peers"][0]["state"] == "silent" for rank in ranks))
        for pid in self.pids:
            os.kill(pid, signal.SIGSTOP)
        ranks = self.ranks_once(lambda ranks: [rank["stopped"] for rank in ranks] == [True, True]
                                and not busy_interface(ranks[1])["per_second"]["datagrams_sent"])
        self.assertGreater(busy_interface(ranks[1])["totals"]["messages_sent"], 100)
        outcome = self.ucshim("top", "--once", "-i", "1ms")
        self.expect(outcome, 0, rf"{self.pids[1]} \(stopped\) +udp/lo +0 +0 +0 ")
        self.expect(outcome, 0, rf"silent \d+s .*pid ({self.pids[0]}|{self.pids[1]})\)")

    def test_a_killed_job_leaves_nothing(self) -> None:
        self.start_job()
        files = [link for link in Path(f"/proc/{self.pids[0]}/fd").iterdir()
                 if "ucshim-status" in os.readlink(link)]
        self.assertEqual({(file.stat().st_nlink, file.stat().st_mode & 0o777) for file in files},
                         {(0, 0o400)})
        pids = set(self.pids)
        self.kill_ranks()
        wait_for(lambda: not pids & {rank["pid"] for rank in self.all_ranks()})

    def test_another_user_sees_nothing(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("only root can act as two users; the files' mode is tested above")
        self.start_job()
        self.home.chmod(0o755)
        program = str(self.install("public"))
        # This one could read every process, as root can.
        may_read = ["--inh-caps=+sys_ptrace,+dac_override", "--ambient-caps=+sys_ptrace,+dac_override"]
        for capabilities in ([], may_read):
            ranks = self.all_ranks("setpriv", f"--reuid={NOBODY}", *capabilities, program)
            self.assertFalse({rank["pid"] for rank in ranks} & set(self.pids))

    def test_a_limit_on_file_sizes_hides_a_process_but_does_not_end_it(self) -> None:
        outcome = self.ucshim("run", "-t", "udp", "-a", "prlimit", "--fsize=0", "ucx_info", "-pwut",
                              env={"UCX_LOG_LEVEL": "diag"})
        self.expect(outcome, 0, err="`ucshim top` will not show udp/lo: .*ulimit -f")

    def test_the_live_view_gives_the_terminal_back(self) -> None:
        self.start_job()
        endings: list[Callable[[subprocess.Popen[bytes], int], object]] = [
            lambda _, terminal: os.write(terminal, b"q"), lambda top, _: top.terminate()]
        for end in endings:
            terminal, device = os.openpty()
            self.addCleanup(os.close, terminal)
            self.addCleanup(os.close, device)
            fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 1000, 80, 0, 0))
            mode = termios.tcgetattr(device)
            top = self.start([PROGRAM, "top", "-i", "50ms"], stdin=device, stdout=device)
            for _ in range(2):
                read_until(terminal, f"{self.pids[1]} python3")
            self.assertNotEqual(termios.tcgetattr(device), mode)
            end(top, terminal)
            read_until(terminal, "\033[?1049l")
            self.expect(finish(top), 0)
            self.assertEqual(termios.tcgetattr(device), mode)


if __name__ == "__main__":
    unittest.main()
