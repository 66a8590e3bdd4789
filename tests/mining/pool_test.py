"""mine against a pool on loopback that each test plays by hand. stratum_test.cpp has the protocol's details."""

import json
import socket
import ssl
import subprocess
import sys
import unittest
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from support import BINARY, PATIENCE, MiningTest, free_port, pack_header, printed, sha256d

PASSWORD = "correct horse"
EASY = 2**-17
TOO_HARD = 1e12


class Miner:
    """The pool's end of one connection."""

    def __init__(self, connection):
        connection.settimeout(PATIENCE)
        self.connection, self.lines = connection, connection.makefile("rb")
        self.mask = 0

    def close(self):
        self.lines.close()
        self.connection.close()

    def send(self, message):
        self.connection.sendall((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")

    def tell(self, method, *params):
        self.send({"id": None, "method": method, "params": params})

    def expect(self, method):
        while (request := json.loads(self.lines.readline())).get("method") != method:
            pass
        return request

    def answer(self, request, result, error=None):
        self.send({"id": request["id"], "result": result, "error": error})

    def welcome(self, extranonce2_size=4, mask=0):
        if mask:
            self.mask = mask
            self.answer(
                self.expect("mining.configure"), {"version-rolling": True, "version-rolling.mask": f"{mask:08x}"}
            )
        self.answer(self.expect("mining.subscribe"), [[], "f00d", extranonce2_size])
        request = self.expect("mining.authorize")
        assert request["params"] == ["worker", PASSWORD]
        self.answer(request, True)
        return self

    def give_job(self, name, difficulty=EASY):
        """Every job has the same contents."""
        self.difficulty = difficulty
        self.tell("mining.set_difficulty", difficulty)
        job = ["01020304" * 8, "c0" * 50, "de" * 40, ["bb" * 32], "20000000", "17023a04", "68000000", True]
        self.tell("mining.notify", name, *job)

    def share(self, job):
        """Waits for the next share of that job, checks it, and returns the request and the header."""
        while (request := self.expect("mining.submit"))["params"][1] != job:
            self.answer(request, False, [21, "Job not found", None])
        _, _, extranonce2, time, nonce, *rolled = request["params"]
        root = sha256d(sha256d(bytes.fromhex("c0" * 50 + "f00d" + extranonce2 + "de" * 40)) + b"\xbb" * 32)
        version = int(rolled[0], 16) if rolled else 0
        header = pack_header(0x20000000 | version, b"\4\3\2\1" * 8, root, int(time, 16), 0x17023A04, int(nonce, 16))
        assert int(printed(sha256d(header)), 16) <= 0xFFFF * 2**208 / Fraction(self.difficulty)
        assert version & ~self.mask == 0 and 0 <= int(time, 16) - 0x68000000 <= 7000
        return request, header

    def accept(self, job):
        request, header = self.share(job)
        self.answer(request, True)
        return header


class ForAPool(MiningTest):
    def setUp(self):
        super().setUp()
        self.listener = self.listen()

    def listen(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(PATIENCE)
        return listener

    def mine_for_pool(self, *words, start="stratum+tcp://127.0.0.1"):
        url = f"{start}:{self.listener.getsockname()[1]}"
        return self.mine("-o", url, "-u", "worker", "--log-level", "debug", *words, NONCEGRID_PASSWORD=PASSWORD)

    def connection(self, listener=None, tls=None):
        connection, _ = (listener or self.listener).accept()
        miner = Miner(tls.wrap_socket(connection, server_side=True) if tls else connection)
        self.addCleanup(miner.close)
        return miner

    def test_shares_are_right_for_every_extranonce_size_and_mask(self):
        for size, mask in ((0, 0), (1, 0x1FFFE000), (3, 0x00A02000), (8, 0), (32, 0)):
            run = self.mine_for_pool("--shares", 5, *["--roll-version"] * bool(mask))
            miner = self.connection().welcome(size, mask)
            miner.give_job("a")
            shares = [miner.share("a") for _ in range(5)]
            for request, _ in shares:
                self.assertEqual(len(request["params"][2]), 2 * size)
                miner.answer(request, True)
            shown = [record["hash"] for record in run.ends().records("share")]
            self.assertEqual(shown, [printed(sha256d(header)) for _, header in shares])
            self.assertNotIn(PASSWORD, run.out + run.err)

    def test_no_share_comes_twice_when_the_same_work_returns(self):
        self.mine_for_pool()
        headers = []
        for _ in range(2):
            miner = self.connection().welcome(extranonce2_size=0)
            for name in "abcde":
                miner.give_job(name)
                headers += [miner.accept(name) for _ in range(3)]
            miner.close()
        self.assertEqual(len(set(headers)), 30)

    def test_rubbish_is_skipped_and_never_reaches_the_terminal(self):
        run = self.mine_for_pool("--shares", 1)
        miner = self.connection().welcome()
        for line in (b"\x1b[2J\xff", b"[" * 100000, b"x" * (3 << 20), b'{"method":"mining.notify","params":[1]}'):
            miner.send(line)
        miner.tell("client.show_message", f"hello\x1b[2J\x9b {PASSWORD}")
        miner.give_job("\x1b[2J")
        miner.accept("\x1b[2J")
        run.ends()
        self.assertEqual(run.err.count("warning: a line from the pool is skipped"), 4)
        self.assertIn("the pool says: hello\\x1b[2J", run.err)
        self.assertEqual(run.records("share")[0]["job"], "\\x1b[2J")
        self.assertNotRegex(run.out + run.err, f"\x1b|\x9b|{PASSWORD}")

    def test_refusals_are_counted_by_kind(self):
        run = self.mine_for_pool("--shares", 1)
        miner = self.connection().welcome()
        miner.give_job("a")
        miner.answer(miner.share("a")[0], None, [23, "Low difficulty share", None])
        miner.answer(miner.share("a")[0], None, [21, "Too late", None])
        miner.accept("a")
        self.assertEqual(
            [r.get("reason") for r in run.ends().records("share")], ["Low difficulty share", "Too late", None]
        )
        self.assertEqual([run.records("summary")[0][key] for key in ("accepted", "rejected", "stale")], [1, 2, 1])

    def test_a_silent_pool_is_left_and_joined_again(self):
        run = self.mine_for_pool("--timeout", "2s")
        self.connection().welcome().give_job("a", TOO_HARD)
        self.connection().welcome()
        self.assertIn("silent for 2 s", run.err)

    def test_the_pauses_grow_while_the_pool_stays_away(self):
        run = self.mine_for_pool()
        miner = self.connection().welcome()
        miner.expect("mining.extranonce.subscribe")
        self.listener.close()
        miner.close()
        run.reaches("three tries", lambda: run.err.count("trying again") >= 3)
        self.assertRegex(run.err, "(?s)again in 500 ms.*again in 1 s.*again in 2 s")

    def test_a_request_to_reconnect_is_followed_only_to_the_same_host(self):
        run = self.mine_for_pool("--shares", 2)
        other = self.listen()
        miner = self.connection().welcome()
        miner.tell("client.reconnect", "localhost", other.getsockname()[1], 0)
        miner.give_job("a")
        miner.accept("a")
        self.assertIn("another host, localhost, which is refused", run.err)
        miner.tell("client.reconnect", "127.0.0.1", str(other.getsockname()[1]))
        miner = self.connection(other).welcome()
        miner.give_job("b")
        miner.accept("b")
        run.ends()

    def test_mining_waits_for_a_pool_that_is_flooded_and_then_goes_on(self):
        run = self.mine_for_pool()
        miner = self.connection().welcome()
        miner.give_job("a", 1e-12)
        requests = [miner.expect("mining.submit") for _ in range(4096)]
        run.reaches("the warning", lambda: "difficulty is too low" in run.err)
        miner.give_job("b")
        for request in requests:
            miner.answer(request, True)
        miner.accept("b")

    def test_a_first_failure_ends_the_run_with_its_reason(self):
        run = self.mine_for_pool()
        miner = self.connection()
        miner.answer(miner.expect("mining.subscribe"), [[], "00", 4])
        miner.answer(miner.expect("mining.authorize"), False, [24, f"Bad password {PASSWORD}", None])
        self.assertIn("refused the login: Bad password ***", run.ends(3).err)

        run = self.mine_for_pool()
        miner = self.connection()
        miner.answer(miner.expect("mining.subscribe"), [[], "00", 2**31])
        self.assertIn("'extranonce2 size' is not a whole number from 0 to 100", run.ends(3).err)

        self.assertIn("did not answer", self.mine_for_pool("--timeout", "200ms").ends(3).err)
        self.assertIn("refused", self.mine("-o", f"stratum+tcp://127.0.0.1:{free_port()}", "-u", "w").ends(3).err)

    def certificate(self, name):
        files = [self.folder / f"{name}.{ending}" for ending in ("pem", "key")]
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pool -addext".split()
        subprocess.run(
            [*command, f"subjectAltName={name}", "-out", files[0], "-keyout", files[1]], check=True, capture_output=True
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*files)
        return files[0], context

    def test_tls_needs_a_trusted_certificate_that_names_the_host(self):
        by_address, by_name = self.certificate("IP:127.0.0.1"), self.certificate("DNS:localhost")
        for host, (file, context) in (("127.0.0.1", by_address), ("localhost", by_name)):
            run = self.mine_for_pool("--shares", 1, "--ca-file", file, start=f"stratum+ssl://{host}")
            miner = self.connection(tls=context).welcome()
            miner.give_job("a")
            miner.accept("a")
            run.ends()
        faults = [
            ("self-signed", "127.0.0.1", [], by_address[1]),
            ("IP address mismatch", "127.0.0.1", ["--ca-file", by_name[0]], by_name[1]),
            ("hostname mismatch", "localhost", ["--ca-file", by_address[0]], by_address[1]),
        ]
        for reason, host, trust, context in faults:
            run = self.mine_for_pool(*trust, start=f"stratum+ssl://{host}")
            with suppress(OSError):
                self.connection(tls=context)
            self.assertIn("certificate is refused: " + reason, run.ends(3).err)
        self.assertIn(
            "--ca-file", self.mine_for_pool("--ca-file", "missing", start="stratum+ssl://127.0.0.1").ends(2).err
        )

    def test_the_trial_script_finds_no_invalid_share(self):
        script = Path(__file__).parents[2] / "tools/pool-trial"
        words = [sys.executable, script, "--seconds", "1", "--shares-per-second", "100", "rate", BINARY]
        words += ["--backend", "cpu", "--threads", "1"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"[1-9]\d* accepted, \d+ stale .*, 0 invalid")


if __name__ == "__main__":
    unittest.main()
