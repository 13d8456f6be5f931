"""Matches go on behind each of the HAProxy configurations while daemons and proxies come and go."""

import csv
import json
import os
import pwd
import re
import signal
import socket
import subprocess
import threading

from cluster_dns import ClusterDns
from stage import CONFIG, ENVIRONMENT, PATIENCE_SECONDS, Stage, fetch, free_ports

WORLDS = [f"match-{number}" for number in range(11)] + ["é 世界 " + "x" * 118]
NO_SUCH_WORLD = 5
HAS_WAITED_FOR_PEERS = 0b11


def host_of(daemon):
    return f"127.0.0.{11 + daemon}"


class Fleet(Stage):
    """Subclasses say how their configuration is moved to loopback, and how a daemon joins."""

    daemon_flags = ()
    scheme = ""
    trusted = ()

    def setUp(self):
        super().setUp()
        self.port, self.http_port, self.proxy_port, self.fresh_port = free_ports(4)
        self.daemons = {}
        self.matches = {}
        self.proxies = []  # After a reload, the old one keeps its connections.

    def replace(self, text, old, new):
        self.assertIn(old, text)
        return text.replace(old, new)

    def start_daemon(self, daemon):
        host = host_of(daemon)
        listeners = ["--listen", f"{host}:{self.port}", "--http-listen", f"{host}:{self.http_port}"]
        self.daemons[daemon] = self.start("collided", *self.daemon_flags, "--workers=1", *listeners)
        ready = f"http://{host}:{self.http_port}/readyz"
        self.wait_for("a daemon", self.daemons[daemon], lambda: fetch(ready))

    def start_proxy(self, port, *flags):
        path = self.folder / f"{port}.cfg"
        status = f"global\n    stats socket {self.folder}/{port}.status\n"
        path.write_text(self.proxy_config(port) + status)
        environment = ENVIRONMENT | {"DAEMONS": "pods.test"}
        proxy = self.start("haproxy", "-db", "-dW", "-f", path, *flags, env=environment)
        self.proxies.append(proxy)
        itself = f"Pid: {proxy.pid}\n"
        self.wait_for("the proxy", proxy, lambda: itself in self.ask(port, "show info"))
        self.wait_for_health(proxy, port)
        return proxy

    def ask(self, port, command):
        with socket.socket(socket.AF_UNIX) as channel:
            channel.connect(f"{self.folder}/{port}.status")
            channel.sendall(command.encode() + b"\n")
            with channel.makefile() as answer:
                return answer.read()

    def wait_for_health(self, proxy, port):
        def healthy():
            rows = csv.DictReader(self.ask(port, "show stat").splitlines())
            return {row["svname"] for row in rows if row["status"] == "UP" and row["check_code"]}

        names = {f"collided-{daemon}" for daemon in self.daemons}
        self.wait_for("the proxy to see the daemons", proxy, lambda: healthy() == names)

    def address(self, port):
        return f"{self.scheme}127.0.0.1:{port}"

    def start_match(self, world):
        command = ["collide-fleet-match", self.address(self.proxy_port), world, len(self.matches)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.matches[world] = self.start(*command, *self.trusted, **pipes)

    def play_on(self):
        """Every match plays ten more ticks, and gives its counts."""
        counts = {}
        for world, match in self.matches.items():
            if match.poll() is None:
                print(file=match.stdin, flush=True)
            line = match.stdout.readline()
            if not line:
                self.fail_with_log(f"{world} broke off")
            counts[world] = json.loads(line)
        return counts

    def homes(self):
        """Where each match is, as the daemons themselves tell it."""
        found = []
        for daemon in self.daemons:
            server = f"{host_of(daemon)}:{self.port}"
            status = json.loads(self.output_of("collide", "status", "--json", "-s", server))
            found += [(world["name"], daemon) for world in status["worlds"] if world["owned"]]
        self.assertCountEqual([name for name, _ in found], self.matches)
        return dict(found)

    def hidden_from_guests(self, port):
        trust = [f"--tls-ca-file={path}" for path in self.trusted]
        guest = ["collide", "touching", "-s", self.address(port), *trust]
        codes = {world: self.attempt(*guest, "-w", world).returncode for world in self.matches}
        self.assertLessEqual(set(codes.values()), {0, NO_SUCH_WORLD})
        return [world for world, code in codes.items() if code != 0]

    def lose_daemon(self, daemon, signal_number):
        """Its matches are rebuilt elsewhere, and the others notice nothing."""
        before, homes = self.play_on(), self.homes()
        self.assertIn(daemon, homes.values())
        process = self.daemons.pop(daemon)
        process.send_signal(signal_number)
        if signal_number != signal.SIGSTOP:
            status = process.wait(PATIENCE_SECONDS)
            self.assertEqual(status, 0 if signal_number == signal.SIGTERM else -signal_number)
        for world, counts in self.play_on().items():
            for count in ("connections", "rebuilds"):
                self.assertEqual(counts[count] - before[world][count], homes[world] == daemon)
        self.assertEqual(self.hidden_from_guests(self.proxy_port), [])
        self.wait_for_health(self.proxy, self.proxy_port)
        process.kill()
        process.wait()

    def add_daemon(self, daemon):
        """Live worlds stay where they are, though the hash alone would now look elsewhere."""
        before = self.homes()
        self.start_daemon(daemon)
        self.announce_daemons()
        self.wait_for_health(self.proxy, self.proxy_port)
        self.assertEqual(self.hidden_from_guests(self.proxy_port), [])
        self.assertEqual(self.homes(), before)

        fresh = self.start_proxy(self.fresh_port)
        self.assertNotEqual(self.hidden_from_guests(self.fresh_port), [])
        fresh.kill()
        fresh.wait()

    def lose_proxy(self):
        """A world that the hash finds again is resumed, and any other is rebuilt."""
        before, homes = self.play_on(), self.homes()
        for proxy in self.proxies:
            proxy.kill()
            proxy.wait()
        self.proxy = self.start_proxy(self.proxy_port)
        after, new_homes = self.play_on(), self.homes()
        moved = {world for world in homes if new_homes[world] != homes[world]}
        self.assertTrue(0 < len(moved) < len(homes))
        for world, counts in after.items():
            self.assertEqual(counts["connections"] - before[world]["connections"], 1)
            self.assertEqual(counts["rebuilds"] - before[world]["rebuilds"], world in moved)

    def check_metrics(self):
        for daemon in self.daemons:
            page = fetch(f"http://{host_of(daemon)}:{self.http_port}/metrics")
            self.assertRegex(page, r"(?m)^collide_tick_duration_seconds_count [1-9]")
            self.output_of("promtool", "check", "metrics", input=page)

    def play_through_it_all(self):
        for daemon in range(3):
            self.start_daemon(daemon)
        self.proxy = self.start_proxy(self.proxy_port)
        for world in WORLDS:
            self.start_match(world)
        self.play_on()
        self.assertEqual(set(self.homes().values()), {0, 1, 2})
        self.check_metrics()

        self.lose_daemon(0, signal.SIGKILL)
        self.lose_daemon(1, signal.SIGTERM)
        self.add_daemon(0)
        self.add_daemon(3)
        for number in range(8):
            self.start_match(f"late-{number}")
        self.lose_daemon(3, signal.SIGSTOP)
        self.lose_proxy()

        for world, counts in self.play_on().items():
            self.assertGreater(counts["begins"], 20)
            self.matches[world].stdin.close()
            if self.matches[world].wait(PATIENCE_SECONDS) != 0:
                self.fail_with_log(f"{world} ended badly")


class PlainFleet(Fleet):
    """config/haproxy.cfg, with TLS as its comment says."""

    scheme = "tls:"

    def proxy_config(self, port):
        text = (CONFIG / "haproxy.cfg").read_text()
        user = pwd.getpwuid(os.getuid())
        if user.pw_uid == 0:
            user = pwd.getpwnam("nobody")
            self.folder.chmod(0o711)
        text = self.replace(text, "user haproxy", f"user {user.pw_name}")
        text = self.replace(text, "group haproxy", f"gid {user.pw_gid}")
        text = self.replace(text, "/run/haproxy/collide.sock", f"{self.folder}/{port}.peer")
        text = self.replace(text, "127.0.0.1:7420", f"127.0.0.1:{port} ssl crt {self.trusted[0]}")
        if 3 in self.daemons:
            text += "    server collided-3 127.0.0.1:7434 port 7444\n"
        return re.sub(
            r"(collided-(\d)) 127.0.0.1:743\d port 744\d",
            lambda line: f"{line[1]} {host_of(int(line[2]))}:{self.port} port {self.http_port}",
            text,
        )

    def can_hand_over(self):
        """A new HAProxy first waits to hear from a predecessor, and then from other peers."""
        flags = re.search(r"flags=(\w+)", self.ask(self.proxy_port, "show peers"))[1]
        return int(flags, 16) & HAS_WAITED_FOR_PEERS == HAS_WAITED_FOR_PEERS

    def announce_daemons(self):
        self.wait_for("the proxy to settle", self.proxy, self.can_hand_over)
        self.proxy = self.start_proxy(self.proxy_port, "-sf", self.proxy.pid)

    def test_every_match_goes_on(self):
        pem = self.folder / "proxy.pem"
        request = "req -x509 -newkey ed25519 -noenc -subj /CN=proxy -keyout - -addext"
        pem.write_text(self.output_of("openssl", *request.split(), "subjectAltName=IP:127.0.0.1"))
        self.trusted = (pem,)
        self.play_through_it_all()


class KubernetesFleet(Fleet):
    """The files of config/kubernetes, with pods that are found through DNS."""

    daemon_flags = ("--config", CONFIG / "kubernetes/collided.conf")

    def proxy_config(self, port):
        text = (CONFIG / "kubernetes/haproxy.cfg").read_text()
        nameserver = "nameserver test {}:{}".format(*self.dns.server_address)
        text = self.replace(text, "parse-resolv-conf", nameserver)
        text = self.replace(text, "bind :7420", f"bind 127.0.0.1:{port}")
        text = self.replace(text, ':7420"', f':{self.port}"')
        return self.replace(text, "port 7421", f"port {self.http_port}")

    def start_daemon(self, daemon):
        super().start_daemon(daemon)
        self.dns.addresses[f"collided-{daemon}.pods.test"] = host_of(daemon)

    def announce_daemons(self):
        pass

    def test_every_match_goes_on(self):
        self.dns = self.enterContext(ClusterDns())
        threading.Thread(target=self.dns.serve_forever).start()
        self.addCleanup(self.dns.shutdown)
        self.play_through_it_all()
