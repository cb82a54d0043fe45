"""`ucshim info`."""

import json
import subprocess
import unittest
from collections.abc import Mapping, Sequence
from typing import Any

from harness import DEVICE, LIBRARY, PROGRAM, Case, finish
from network import Conditions


class Info(Case):
    conditions = Conditions(hosts=2, mtu=9000)

    def facts(self, env: Mapping[str, str] | None = None, status: int = 0,
              command: Sequence[str] = (PROGRAM,)) -> Any:
        outcome = finish(self.start([*command, "info", "--json"], env))
        self.expect(outcome, status)
        return json.loads(outcome.out)

    def devices(self, transport: str, env: Mapping[str, str] | None = None) -> dict[str, Any]:
        [found] = [one for one in self.facts(env)["transports"] if one["name"] == transport]
        return {device.pop("name"): device for device in found["devices"]}

    def fake_ucx(self, source: str) -> dict[str, str]:
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.home / "libucp.so.0"],
                       input=source, text=True, check=True)
        return {"LD_LIBRARY_PATH": str(self.home)}

    def test_finds_the_library_and_the_ucx(self) -> None:
        version = subprocess.check_output(["pkg-config", "--modversion", "ucx"], text=True).strip()
        facts = self.facts()
        self.assertEqual(facts["library"], LIBRARY)
        self.assertTrue(facts["ucx"]["version"].startswith(version), facts["ucx"])
        self.assertTrue(facts["ucx"]["supported"])
        self.assertEqual(facts["problems"], [])
        self.expect(self.ucshim("info"), 0, rf"UCX {version}\S*: /\S+libucp.so.0 \(supported\)")

    def test_an_unsupported_ucx_is_a_problem(self) -> None:
        env = self.fake_ucx("void ucs_mpool_init(void) {}"
                            "void ucp_get_version(int *a, int *b, int *c) { *a=1; *b=8; *c=0; }")
        self.assertFalse(self.facts(env, status=1)["ucx"]["supported"])
        self.expect(self.ucshim("info", env=env), 1, "Problems\n  UCX 1.8.0 is not supported")

    def test_needs_no_ucx(self) -> None:
        self.assertNotIn("libuc", subprocess.check_output(["ldd", PROGRAM], text=True))
        env = self.fake_ucx("int nothing;")
        self.assertIsNone(self.facts(env)["ucx"])
        self.expect(self.ucshim("info", env=env), 0, "UCX: none found")

    def test_network_interfaces(self) -> None:
        self.near.run("ip link add spare type veth peer name other")
        devices = self.devices("udp")
        self.assertEqual(devices["net"], {"address": "192.0.2.1", "mtu": 9000, "skipped": None})
        self.assertEqual(devices["spare"]["skipped"], "the interface is down")
        self.expect(self.ucshim("info"), 0, r"net +192.0.2.1, MTU 9000\n")
        self.expect(self.ucshim("info"), 0, r"spare +skipped: the interface is down\n")

    def test_a_missing_device_is_named(self) -> None:
        missing = 'UCX_NET_DEVICES names "{}", and this host has no such device'
        for devices, problems in {"eth9": [missing.format("eth9"), "no device is usable"],
                                  "net,mlx5_9:1": [missing.format("mlx5_9:1")],
                                  "NET": [missing.format("NET"), "no device is usable"],
                                  "^net,lo": ["no device is usable"],
                                  "net": [], "^eth9": [], "all": [], "test0:1": []}.items():
            env = {"UCX_NET_DEVICES": devices, "LD_PRELOAD": DEVICE if "test" in devices else ""}
            self.assertEqual(self.facts(env, status=int(bool(problems)))["problems"], problems)
        self.write_ucx_conf(UCX_NET_DEVICES="lo")
        self.assertEqual(self.devices("udp")["net"]["skipped"],
                         "UCX_NET_DEVICES in ucx.conf leaves it out")

    def test_udp_that_is_asked_for_and_switched_off_is_a_problem(self) -> None:
        self.expect(self.ucshim("info", env={"UCX_TLS": "udp,self", "UCSHIM_UDP": "n"}), 1,
                    "UCX_TLS asks for udp, but UCSHIM_UDP switches it off")

    def test_verbs_ports(self) -> None:
        env = {"LD_PRELOAD": DEVICE, "TEST_DEVICE_ROCE": "y", "TEST_DEVICE_MTU": "1024"}
        self.assertEqual(self.devices("ud_verbs", env)["test0:1"],
                         {"address": "GID 127.0.0.1 (RoCE v2)", "mtu": 1024, "skipped": None})
        down = self.devices("ud_verbs", {**env, "TEST_DEVICE_PORT_DOWN": "y"})
        self.assertRegex(down["test0:1"]["skipped"], "(?i)down")

    def test_limits(self) -> None:
        limits = self.facts(command=["prlimit", "--memlock=32768", PROGRAM])["limits"]
        self.assertEqual(limits["locked_memory"], 32768)
        for name, sysctl in (("receive", "rmem_max"), ("send", "wmem_max")):
            with open(f"/proc/sys/net/core/{sysctl}", encoding="ascii") as file:
                self.assertEqual(limits[f"socket_{name}_buffer"], int(file.read()))

    def test_settings_show_their_origin(self) -> None:
        env = {"UCX_UD_VERBS_TIMEOUT": " 5S ", "UCX_UD_TIMEOUT": "9s"}
        settings = {row["name"]: row for row in self.facts(env)["settings"]}
        timeout = settings["UCX_UD_TIMEOUT"]
        self.assertEqual((timeout["value"], timeout["default"], timeout["set_by"]),
                         ("5s", "30s", "UCX_UD_VERBS_TIMEOUT"))
        self.assertIsNone(settings["UCSHIM_STATS"]["set_by"])
        text = self.ucshim("info", "--all", env=env).out
        for name, row in settings.items():
            self.assertIn(f"  {name}={row['value']}  (", text)
            self.assertIn(row["help"], text)

    def test_fits_a_screen_unless_asked_for_more(self) -> None:
        for index in range(12):
            self.near.run(f"ip link add spare{index} type veth peer name other{index}")
        env = {"LD_PRELOAD": DEVICE, "TEST_DEVICE_COUNT": "8", "UCX_UD_TIMEOUT": "9s",
               "UCX_IB_SL": "1", "UCX_IB_HOP_LIMIT": "9", "UCSHIM_STATS": "y", "UCSHIM_UDP": "y"}
        brief = self.ucshim("info", env=env)
        self.expect(brief, 0, r"net +192.0.2.1(.*\n)+  \.\.\. and 23 more, which --all lists")
        self.assertLess(len(brief.out.splitlines()), 24, brief.out)
        everything = self.ucshim("info", "--all", env=env).out
        for name in ("spare11", "other0", "test7:1", "UCX_UD_TIMEOUT=9s"):
            self.assertIn(name, everything)

    def test_settings_from_ucx_conf_say_so(self) -> None:
        self.write_ucx_conf(UCX_UD_TIMEOUT="7s")
        self.expect(self.ucshim("info"), 0, r"=7s  \(set by UCX_UD_TIMEOUT in ucx.conf;")

    def test_ucx_logs_neither_into_the_report_nor_over_a_jobs_log(self) -> None:
        self.assertEqual(self.facts({"UCX_LOG_LEVEL": "debug"})["problems"], [])
        log = self.home / "job.log"
        log.write_text("evidence")
        self.facts({"UCX_LOG_FILE": str(log)})
        self.assertEqual(log.read_text(), "evidence")

    def test_a_ucx_that_dies_as_it_loads_is_named(self) -> None:
        env = self.fake_ucx("#include <unistd.h>\n"
                            "__attribute__((constructor)) void die(void) { _exit(9); }")
        self.expect(self.ucshim("info", env=env), 1, err="libucp.so.0 fails as it loads")

    def test_lists_every_problem_whatever_its_bytes(self) -> None:
        env = {"UCSHIM_\udcff": "1", "UCSHIM_STATS": "maybe", "UCX_UD_SL": "16"}
        self.assertEqual([problem.split()[0] for problem in self.facts(env, status=1)["problems"]],
                         ["UCSHIM_\ufffd", 'UCSHIM_STATS="maybe"', 'UCX_UD_SL="16"'])

    def test_an_install_can_move_and_be_linked_to(self) -> None:
        link = self.home / "link"
        link.symlink_to(self.install("moved"))
        facts = self.facts(command=[str(link)])
        self.assertTrue(facts["library"].startswith(str(self.home / "moved")), facts["library"])
        self.assertTrue(facts["transports"][0]["devices"])

    def test_a_missing_library_is_a_problem(self) -> None:
        facts = self.facts(status=1, command=[str(self.install("half", with_library=False))])
        self.assertIsNone(facts["library"])
        self.assertRegex(facts["problems"][0], "libucshim.so.* is not in .*/half/")


if __name__ == "__main__":
    unittest.main()
