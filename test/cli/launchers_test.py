"""`ucshim run` with real launchers. The far host is entered with a bare environment, as by ssh."""

import os
import shlex
import subprocess
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import DEVICE, LIBRARY, Case, Outcome
from network import Conditions

CHECKED = {mpi: [os.path.abspath(os.environ["CHECKED_" + mpi.upper()]), "--max-size", "100000"]
           for mpi in ("mpich", "openmpi")}
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_hwloc_base_binding_policy": "none",
            "OMPI_MCA_rmaps_base_oversubscribe": "1"}
SHOW = ["/bin/sh", "-c", 'echo "$(/bin/uname -n) $LD_PRELOAD $UCX_TLS $MINE"']

# Debian's mpi4py is for Debian's Python.
MPI4PY = ["/usr/bin/python3", "-c"]


def carried(where: str) -> str:
    """Open MPI opens a second worker for one-sided windows."""
    return rf"ucshim: {where} carried [1-9]\d* messages in [1-9]\d* datagrams for [24] interfaces"


class Launchers(Case):
    conditions = Conditions(hosts=2)

    def launcher(self, mpi: str, *hosts: int) -> list[str]:
        """The far host has a name and shared memory of its own."""
        remote_shell = self.home / "remote-shell"
        remote_shell.write_text(
            '#!/bin/sh\nshift\nexec env -i PATH="$PATH" HOME="$HOME" TMPDIR="$(mktemp -d)" '
            f'{shlex.join(self.far.switch)} unshare --uts --ipc sh -c "hostname far; $*"\n')
        remote_shell.chmod(0o755)
        names = ",".join(map(self.network.address, hosts))
        if mpi == "mpich":
            return ["mpiexec.mpich", "-launcher", "rsh", "-launcher-exec", str(remote_shell),
                    "-iface", "net", "-hosts", names]
        return ["mpiexec.openmpi", "--mca", "plm_rsh_agent", str(remote_shell), "--host", names]

    def job(self, *parts: Sequence[str], env: Mapping[str, str] | None = None) -> Outcome:
        return self.ucshim("run", *(word for part in parts for word in part),
                           env={**OPEN_MPI, **(env or {})})

    def test_udp_between_hosts(self) -> None:
        for mpi, label in (("mpich", "-l"), ("openmpi", "--tag-output")):
            with self.subTest(mpi):
                outcome = self.job(["--transport", "udp"], self.launcher(mpi, 0, 1),
                                   [label, "-n", "2"], CHECKED[mpi])
                self.expect(outcome, 0, "checked: passed", carried("udp on net"))
                self.assertNotIn("transport=", outcome.err)

    def test_tcp_runs_the_same_job_on_stock_even_where_the_site_preloads_us(self) -> None:
        site = {"LD_PRELOAD": LIBRARY, "UCSHIM_UDP": "y", "UCSHIM_STATS": "y"}
        for mpi in ("mpich", "openmpi"):
            with self.subTest(mpi):
                launch = ["--transport", "tcp", *self.launcher(mpi, 0, 1), "-n", "2"]
                self.expect(self.job(launch, SHOW, env=site), 0, r"(?m)^far  tcp,sm,self $")
                outcome = self.job(launch, CHECKED[mpi], ["p2p"], env=site)
                self.expect(outcome, 0, "checked: passed")
                self.assertNotIn("ucshim", outcome.err)

    def test_large_messages_do_not_stray_to_stocks_tcp(self) -> None:
        outcome = self.job(["-t", "udp"], self.launcher("openmpi", 0, 1), ["-n", "2"], MPI4PY, [
            "from mpi4py import MPI; MPI.COMM_WORLD.Bcast(bytearray(20_000_000))"])
        self.expect(outcome, 0, err=carried("udp on net"))
        self.assertRegex(outcome.err, r"; (1[5-9]|20)\.\d MB of puts and gets by TCP")

    def test_windows_between_hosts_are_carried(self) -> None:
        outcome = self.job(["-t", "udp"], self.launcher("openmpi", 0, 1), ["-n", "2"], MPI4PY, [
            "from mpi4py import MPI; window = MPI.Win.Allocate(8, comm=MPI.COMM_WORLD);"
            "window.Fence(); window.Put(b'8 bytes.', 1 - MPI.COMM_WORLD.rank); window.Fence();"
            "print(bytes(window.tomemory())); window.Free()"])
        self.expect(outcome, 0, "8 bytes.", "udp on net carried .* for 4 interfaces")

    def test_windows_on_one_host_stay_with_open_mpis_own_choice(self) -> None:
        # The osc/ucx of Open MPI 4.1 crashes on this.
        program = """if True:
            from mpi4py import MPI
            window = MPI.Win.Create_dynamic(comm=MPI.COMM_WORLD)
            regions = [MPI.Alloc_mem(size) for size in (8, 16, 32)]
            for step in (window.Attach, window.Detach) * 2:
                for region in regions:
                    step(region)
            window.Free()
            print("freed")"""
        for options in ([], ["-t", "udp"]):
            self.expect(self.job(options, self.launcher("openmpi", 0), ["-n", "2"], MPI4PY,
                                 [program]), 0, "freed")

    def test_messages_take_ucx_without_an_option_if_open_mpi_has_it(self) -> None:
        job = [*self.launcher("openmpi", 0, 1), "-n", "2", *CHECKED["openmpi"], "p2p"]
        self.expect(self.job(job, env={"UCX_TLS": "udp,self"}), 0, "checked: passed",
                    carried("udp on net"))
        components = self.home / "components"
        components.mkdir()
        for component in Path("/usr/lib").glob("*/openmpi/lib/openmpi3/mca_*.so"):
            if "ucx" not in component.name:
                (components / component.name).symlink_to(component)
        without_ucx = {"OMPI_MCA_mca_base_component_path": str(components)}
        self.expect(self.job(job, env=without_ucx), 0, "checked: passed")

    def test_a_job_on_an_unsupported_ucx_runs_on_stock(self) -> None:
        # Only the ranks get that UCX, as when an MPI brings its own.
        version = self.home / "version.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-DMINOR=99", "-o", version,
                        Path(__file__).parent / "../stock/pretend_version.c"], check=True)
        outcome = self.job(["-t", "udp"], self.launcher("openmpi", 0, 1),
                           ["-x", f"LD_PRELOAD={version}", "-n", "2"], CHECKED["openmpi"], ["p2p"])
        self.expect(outcome, 0, "checked: passed", "the job's UCX is not supported")

    def test_processes_without_the_preload_reach_each_other_as_slurms_daemons_must(self) -> None:
        outcome = self.job(["-t", "udp"], self.launcher("openmpi", 0, 1),
                           ["-n", "2", "env", "--unset=LD_PRELOAD"], CHECKED["openmpi"], ["p2p"])
        self.expect(outcome, 0, "checked: passed", "no figures came")

    def test_a_job_that_aborts_after_traffic_is_not_said_to_have_had_none(self) -> None:
        outcome = self.job(["-t", "udp"], self.launcher("openmpi", 0, 1), ["-n", "2"], MPI4PY, [
            "from mpi4py import MPI; MPI.COMM_WORLD.Barrier(); MPI.COMM_WORLD.Abort(3)"])
        self.expect(outcome, 3, err="ucshim: no figures came: the command failed")

    def test_one_host_needs_all_traffic(self) -> None:
        for mpi, program in CHECKED.items():
            with self.subTest(mpi):
                command = [*self.launcher(mpi, 0), "-n", "2", *program]
                env = {"UCX_NET_DEVICES": "lo"}
                self.expect(self.job(["-t", "udp"], command, env=env), 0, "checked: passed",
                            "no figures came: .* --all-traffic")
                self.expect(self.job(["-at", "udp"], command, env=env), 0, "checked: passed",
                            carried("udp on lo"))

    def test_ud_verbs_behind_another_preload(self) -> None:
        for mpi, program in CHECKED.items():
            with self.subTest(mpi):
                outcome = self.job(["-at", "ud_verbs"], self.launcher(mpi, 0), ["-n", "2"], program,
                                   env={"LD_PRELOAD": DEVICE})
                self.expect(outcome, 0, "checked: passed", carried("ud_verbs on test0:1"))

    def test_loss_shows_in_the_summary(self) -> None:
        self.use_network(Conditions(hosts=2, loss_percent=3, offload=False))
        outcome = self.job(["-t", "udp"], self.launcher("mpich", 0, 1), ["-n", "2"],
                           CHECKED["mpich"], ["p2p"])
        self.expect(outcome, 0, "checked: passed", carried("udp on net") + r"; [1-9]\d* retransmitted")

    def test_remote_ranks_get_our_variables_beside_the_users(self) -> None:
        tune = self.home / "tune"
        tune.write_text("-x MINE\n")
        cases: list[tuple[str, list[str], dict[str, str]]] = [
            ("mpich", [], {}),
            ("mpich", ["-genvlist", "MINE"], {}),
            ("mpich", ["-genvlist=MINE"], {}),
            ("mpich", ["-genvnone", "-genv", "MINE", "mine"], {}),
            ("mpich", ["-genv", "FLAGS", "-O2", "--genv", "MINE=mine", "--genvnone"], {}),
            ("openmpi", ["-x", "MINE"], {}),
            ("openmpi", ["--mca", "mca_base_env_list", "MINE"], {}),
            ("openmpi", [], {"OMPI_MCA_mca_base_env_list": "MINE"}),
            ("openmpi", ["--tune", str(tune)], {}),
        ]
        for mpi, options, env in cases:
            with self.subTest(mpi=mpi, options=options):
                outcome = self.job(["-t", "udp"], self.launcher(mpi, 1), options, ["-n", "1"], SHOW,
                                   env={"MINE": "mine", **env})
                self.assertEqual(outcome.out, f"far {LIBRARY} udp,tcp,sm,self mine\n", outcome)

    def site_sets(self, parameters: str) -> dict[str, str]:
        """The environment in which Open MPI takes these for its site's file."""
        (self.home / "openmpi-mca-params.conf").write_text(parameters + "\n")
        return {"OPAL_SYSCONFDIR": str(self.home)}

    def test_open_mpis_list_of_variables_may_come_from_the_site_or_a_script(self) -> None:
        (self.home / "tune").write_text("-x MINE=mine\n")
        line = shlex.join([*self.launcher("openmpi", 1), "-n", "1"])
        for site, script in [
                ("mca_base_env_list = MINE=mine", line),
                ("", f"OMPI_MCA_mca_base_env_list=MINE=mine {line}"),
                ("", f"{line} --mca mca_base_env_list MINE=mine"),
                ("", f"{line} --tune ~/tune")]:
            with self.subTest(site=site, script=script):
                outcome = self.job(["-t", "udp", "sh", "-c", f"{script} {shlex.join(SHOW)}"],
                                   env=self.site_sets(site))
                self.assertEqual(outcome.out, f"far {LIBRARY} udp,tcp,sm,self mine\n", outcome)

    def test_a_value_that_a_shell_would_change_arrives_whole(self) -> None:
        value = "two  words, $HOME and 'quotes\""
        for site, mine in [("", ""), ("mca_base_env_list = MINE=site", "site"),
                           ("mca_base_env_list=MINE=a\nmca_base_env_list_delimiter=+\n"
                            "mca_base_env_list=A=1+MINE=b;c", "b;c")]:
            with self.subTest(site):
                outcome = self.job(self.launcher("openmpi", 1), ["-n", "1", "sh", "-c"],
                                   ['echo "$UCX_LOG_FILE_FILTER:$MINE:$LD_PRELOAD"'],
                                   env={"UCX_LOG_FILE_FILTER": value, **self.site_sets(site)})
                self.assertEqual(outcome.out, f"{value}:{mine}:{LIBRARY}\n", outcome)

    def test_another_launch_agent_is_kept(self) -> None:
        # As a container's runtime does, it drops the preload.
        agent = self.home / "agent"
        agent.write_text('#!/bin/sh\nunset LD_PRELOAD\nMINE=agent exec orted "$@"\n')
        agent.chmod(0o755)
        for options, site in [(["--launch-agent", str(agent)], ""),
                              (["--mca", "orte_launch_agent", str(agent)], ""),
                              (["--mca", "orte_launch_agent", "env MINE=agent orted"], ""),
                              ([], f"orte_launch_agent = {agent}")]:
            with self.subTest(options=options, site=site):
                outcome = self.job(["-t", "udp"], self.launcher("openmpi", 1), options,
                                   ["-n", "1"], SHOW, env=self.site_sets(site))
                self.assertEqual(outcome.out, f"far {LIBRARY} udp,tcp,sm,self agent\n", outcome)

    def test_a_preload_among_the_launchers_options_is_kept(self) -> None:
        for mpi, options in [("mpich", ["-genv", "LD_PRELOAD", "libm.so.6"]),
                             ("mpich", ["-genv=LD_PRELOAD=libm.so.6"]),
                             ("openmpi", ["--x", "LD_PRELOAD=libm.so.6"]),
                             ("openmpi", ["-x", "LD_PRELOAD=libm.so.6"])]:
            outcome = self.job(self.launcher(mpi, 1), options, ["-n", "1"], SHOW)
            self.assertEqual(outcome.out.split(), ["far", f"libm.so.6:{LIBRARY}"], outcome)

    def test_the_transport_replaces_one_among_the_launchers_options(self) -> None:
        for mpi, options in [("mpich", ["-env", "UCX_TLS", "tcp"]),
                             ("openmpi", ["-x", "UCX_TLS=tcp"])]:
            with self.subTest(mpi):
                outcome = self.job(["-t", "udp"], self.launcher(mpi, 1, 1), ["-n", "1"], SHOW,
                                   [":"], options, ["-n", "1"], SHOW)
                self.assertEqual(outcome.out.split(), ["far", LIBRARY, "udp,tcp,sm,self"] * 2, outcome)
                self.expect(outcome, 0, err='in place of "tcp"')

    def test_the_programs_arguments_are_not_the_launchers(self) -> None:
        arguments = ["--tune", "fast", "-envnone", "-x", "LD_PRELOAD=mine", "last"]
        for mpi, last_option in [("mpich", []), ("mpich", ["-verbose"]), ("openmpi", []),
                                 ("openmpi", ["--oversubscribe"])]:
            with self.subTest(mpi=mpi, last_option=last_option):
                outcome = self.job(self.launcher(mpi, 0), ["-n", "1"], last_option, ["/bin/echo"],
                                   arguments)
                self.expect(outcome, 0, "(?m)^" + " ".join(arguments) + "$")

    def test_a_launcher_inside_a_script_with_two_programs(self) -> None:
        for mpi in CHECKED:
            line = [*self.launcher(mpi, 1, 1), "-n", "1", *SHOW, ":", "-n", "1", *SHOW]
            outcome = self.job(["sh", "-c", "true; " + shlex.join(line)])
            self.assertEqual(outcome.out.split(), ["far", LIBRARY] * 2, outcome)


if __name__ == "__main__":
    unittest.main()
