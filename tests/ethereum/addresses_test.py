"""The salts that `create2` finds, against the addresses that ethers computes."""

import functools
import itertools
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from random import Random

from ethereum_support import ALICE, BINARY, BOB, CODE, PLAIN, EthereumTest, by_ethers, node, options

BOUND = {"scheme": "createx3", "caller": ALICE, "chain_id": "8453"}
JOBS = [
    PLAIN,
    PLAIN | {"deployer": BOB, "caller": ALICE},
    {"scheme": "create3", "deployer": BOB},
    {"scheme": "create3", "deployer": BOB, "caller": ALICE},
    {"scheme": "createx2", "init_code": CODE},
    {"scheme": "createx2", "init_code": CODE, "caller": ALICE, "chain_id": str(2**200 + 1)},
    {"scheme": "createx3", "caller": ALICE},
    {"scheme": "createx3", "caller": "anyone", "chain_id": "1"},
    {"scheme": "create3-factory", "caller": ALICE},
    {"scheme": "safe", "deployer": ALICE, "initializer": "0x" + "5a" * 300, "init_code": CODE},
    BOUND,
]
COUNT = 4000


def salt_at(job, index):
    has_front = job.get("caller", "anyone") != "anyone" and job["scheme"] != "create3-factory"
    front = job["caller"].lower() if has_front else "0x"
    if "x" in job["scheme"]:
        front = front.ljust(42, "0") + ("01" if "chain_id" in job else "00")
    return front + f"{index:x}".zfill(66 - len(front))


def tried(job, start, count):
    salts = [salt_at(job, index) for index in range(start, start + count)]
    return list(zip(salts, by_ethers(job, salts), strict=True))


@functools.cache
def plain_results():
    return tried(PLAIN, 0, COUNT)


def winners(results, pattern):
    return [(salt, address) for salt, address in results if re.match(pattern, address)]


def zero_bytes(address):
    return bytes.fromhex(address[2:]).count(0)


class Schemes(EthereumTest):
    def test_each_finds_exactly_the_winners_across_a_carry(self):
        rng = Random(1)
        for job in JOBS:
            start = 256 ** rng.randrange(2, 11) - rng.randrange(1, 300)
            want = winners(tried(job, start, 300), "0x0")
            for backend in ("cpu", "emulate"):
                with self.subTest(job=job, backend=backend):
                    words = ["--zero-bits", 4, "--start", start, "--count", 300, "--all", "--backend", backend]
                    self.assertEqual(self.search(job, *words), want)

    def test_the_index_never_reaches_the_front_of_the_salt(self):
        for job, size in ((PLAIN, 2**128), (JOBS[1], 2**96), (BOUND, 2**88)):
            self.assertEqual(self.search(job, "--zero-bits", 0, "--start", size - 2, "--all"), tried(job, size - 2, 2))

    def test_verify_guards_any_salt_as_createx_does(self):
        rng = Random(2)
        fronts = [ALICE.lower(), BOB.lower(), "0x" + "00" * 20, "0x" + "00" * 19 + "01"]
        salts = [front + flag + rng.randbytes(11).hex() for front in fronts for flag in ("00", "01", "02", "ff")]
        lines = "\n".join(salts)
        done = self.noncegrid("verify", *options(BOUND), "--each", "-", "--json", stdin=lines, status=1)
        verdicts = map(json.loads, done.stdout.splitlines())
        for salt, address, verdict in zip(salts, by_ethers(BOUND, salts), verdicts, strict=True):
            reverts = salt[:42] in (fronts[0], fronts[2]) and salt[42:44] > "01"
            self.assertEqual(verdict.get("address"), None if reverts else address, salt)
            self.assertEqual((verdict["valid"], "revert" in verdict["reason"]), (not reverts, reverts), salt)


class Targets(EthereumTest):
    def assert_finds(self, words, wins):
        want = [(salt, address) for salt, address in plain_results() if wins(address)]
        self.assertEqual(self.search(PLAIN, *words.split(), "--count", COUNT, "--all"), want, words)
        lines = "".join(f"{salt}\t{address}\n" for salt, address in plain_results())
        done = self.noncegrid("verify", *options(PLAIN), *words.split(), "--each", "-", stdin=lines, status=1)
        verdicts = [line.startswith("valid") for line in done.stdout.splitlines()]
        self.assertEqual(list(itertools.compress(plain_results(), verdicts)), want, words)

    def test_every_form_applies_to_the_address(self):
        self.assert_finds("--trailing-zero-bits 7", lambda a: int(a, 16) % 128 == 0)
        self.assert_finds("--starts-with 0x?A --ends-with B", lambda a: re.match("0x.a.*b$", a.lower()))
        self.assert_finds(f"--mask {2**159 + 0x1F0:x} --value 150", lambda a: int(a, 16) & 2**159 + 0x1F0 == 0x150)
        self.assert_finds("--target 03" + "c" * 38, lambda a: int(a, 16) <= int("03" + "c" * 38, 16))
        self.assert_finds("--below 2^153", lambda a: int(a, 16) < 2**153)
        self.assert_finds("--bits 1403c000", lambda a: int(a, 16) <= 0x03C000 << 8 * 17)

    def test_lists_and_zero_bytes_hold_together(self):
        self.assert_finds("--zero-bytes 2", lambda a: zero_bytes(a) >= 2)
        self.assert_finds("--contains 0xABC,d?d?d", lambda a: re.search("abc|d.d.d", a.lower()))
        self.assert_finds("-s 1,2f,?33 -e 0,a?", lambda a: re.match("0x(1|2f|.33).*(0|a.)$", a.lower()))
        self.assert_finds("-c --contains aB,Ab1 -s 0,1,E", lambda a: re.search("aB|Ab1", a) and a[2] in "01E")
        self.assert_finds("-m 0xXX7" + "X" * 36 + "a", lambda a: a[4] + a[-1].lower() == "7a")
        self.assert_finds(
            "--below 0x6" + "5" * 39 + " --trailing-zero-bits 1 --zero-bytes 1 --contains 00f",
            lambda a: (
                int(a, 16) < int("6" + "5" * 39, 16) and int(a, 16) % 2 == 0 and zero_bytes(a) and "00f" in a.lower()
            ),
        )
        many = tuple(f"0x{n:04x}" for n in Random(3).sample(range(2**16), 1000))
        self.assert_finds("--starts-with " + ",".join(many), lambda a: a.lower().startswith(many))

    def test_the_hits_agree_with_the_odds_of_plan(self):
        count = 300_000
        for words in (
            "--zero-bytes 2",
            "--contains 000",
            "--starts-with c0,c1f,?00,abc",
            "--ends-with c0,c1f,00?,abc",
            "--contains 0000 --zero-bytes 2",
            "--contains CaF,1b2 --case-sensitive",
            "--starts-with 0,1 --zero-bytes 1 --ends-with 0,1,2 --below 2^156",
        ):
            plan = json.loads(self.noncegrid("plan", *options(PLAIN), *words.split(), "--json").stdout)
            expected = count / float(plan["expected_hashes"])
            hits = len(self.search(PLAIN, *words.split(), "--count", count, "--all"))
            self.assertGreater(expected, 50, words)
            self.assertLess(abs(hits - expected), 4 * expected**0.5, words)

    def test_records_are_among_the_winners_and_may_go_by_zero_bytes(self):
        among = [result for result in plain_results() if result[1][-1] in "123"]
        for rank, score in (("lowest", lambda a: -int(a, 16)), ("zero-bytes", zero_bytes)):
            best = itertools.accumulate(among, lambda a, b, score=score: b if score(b[1]) > score(a[1]) else a)
            found = self.search(PLAIN, "--best", "--rank", rank, "--ends-with", "1,2,3", "--count", COUNT)
            self.assertEqual(found, list(dict.fromkeys(best)))

    def test_the_best_of_a_summary_has_the_right_case(self):
        words = ["--best", "-c", "--ends-with", "A", "--count", COUNT, "--json"]
        *_, record, summary = map(json.loads, self.noncegrid("search", *options(PLAIN), *words).stdout.splitlines())
        self.assertEqual(summary["best"]["hash"], record["hash"])

    def test_the_letter_case_is_that_of_the_checksum(self):
        self.assert_finds("--case-sensitive --starts-with 0xA", lambda a: a[2] == "A")
        self.assert_finds("--case-sensitive --starts-with ?c --ends-with D?", lambda a: a[3] + a[-2] == "cD")
        self.assert_finds("--case-sensitive --ends-with 7", lambda a: a[-1] == "7")

    def test_a_letter_with_a_case_doubles_the_work(self):
        for words, hashes in (([], 2**20), (["--case-sensitive"], 2**23)):
            plan = self.noncegrid("plan", *options(PLAIN), "--starts-with", "aB3?0c", *words, "--json")
            self.assertEqual(float(json.loads(plan.stdout)["expected_hashes"]), hashes)

    def test_hook_flags_are_the_low_14_bits(self):
        for _, address in winners(plain_results(), "0x[0-7][A-F]")[:2]:
            flags = int(address, 16) % 2**14

            def has_flags(other, flags=flags):
                return int(other, 16) % 2**14 == flags

            self.assert_finds(f"--hook-flags {flags:#x}", has_flags)
            self.assert_finds(f"--hook-flags {flags:#x} --zero-bits 1", lambda a: has_flags(a) and a[2] < "8")
            words = f"--hook-flags {flags:#x} --starts-with {address[:4]} --case-sensitive"
            self.assert_finds(words, lambda a, start=address[:4]: has_flags(a) and a.startswith(start))

    def test_best_prints_each_lowest_address_so_far(self):
        lowest = itertools.accumulate(plain_results(), lambda a, b: min(a, b, key=lambda result: result[1].lower()))
        self.assertEqual(self.search(PLAIN, "--best", "--count", COUNT), list(dict.fromkeys(lowest)))


class LongRuns(EthereumTest):
    WORDS = ["--starts-with", "A", "--case-sensitive", "--count", 1500]

    @classmethod
    def setUpClass(cls):
        cls.want = winners(tried(BOUND, 0, 1500), "0xA")

    def test_a_checkpoint_resumes_only_its_own_search(self):
        saving = ["--checkpoint", "state"]
        self.assertEqual(self.search(BOUND, *self.WORDS, *saving, "--solutions", 2), self.want[:2])
        others = [(BOUND | change, self.WORDS) for change in ({"caller": BOB}, {"chain_id": 1}, {"deployer": BOB})]
        others += [(BOUND, words.split()) for words in ("--starts-with A", "--starts-with a --case-sensitive")]
        for job, words in others:
            words = words if "--count" in words else [*words, "--count", 1500]
            self.assertIn("--checkpoint", self.noncegrid("search", *options(job), *words, *saving, status=2).stderr)
        self.assertEqual(self.search(BOUND, *self.WORDS, *saving, "--all"), self.want)
        status = json.loads(self.noncegrid("status", "state", "--json").stdout)
        self.assertEqual((status["hashes"], status["solutions"]), ("1500", len(self.want)))
        self.assertEqual(by_ethers(BOUND, [status["best"]["nonce"]])[0].lower(), "0x" + status["best"]["hash"])

    def test_a_checkpoint_of_release_1_1_without_a_caller_resumes_with_anyone(self):
        shutil.copy(Path(__file__).resolve().parents[1] / "fixtures/release-1.1/createx3.checkpoint", self.folder)
        words = ["--zero-bits", 6, "--count", 1500, "--all", "--checkpoint", "createx3.checkpoint"]
        refusal = self.noncegrid("search", "create2", "--scheme", "createx3", *words, status=2)
        self.assertIn("--caller anyone", refusal.stderr)
        job = {"scheme": "createx3", "caller": "anyone"}
        done = self.noncegrid("search", *options(job), *words)
        self.assertIn("resuming after", done.stderr)
        want = winners(tried(job, 0, 1500), "0x0[0-3]")
        self.assertEqual([tuple(line.split()) for line in done.stdout.splitlines()], want)

    def test_a_checkpoint_keeps_its_lists_and_its_records_by_zero_bytes(self):
        shutil.copy(Path(__file__).resolve().parents[1] / "fixtures/checkpoint-v2", self.folder)
        words = f"--best --rank zero-bytes --ends-with 1,2,3 --count {COUNT}"
        saving = ["--checkpoint", "checkpoint-v2"]
        self.assertIn("at index 1340, with 2 zero bytes", self.noncegrid("status", "checkpoint-v2").stdout)
        for old, new in (
            ("1,2,3", "1,2"),
            ("ends-with", "contains"),
            ("zero-bytes", "lowest"),
            ("--best", "--best -c"),
        ):
            done = self.noncegrid("search", *options(PLAIN), *words.replace(old, new).split(), *saving, status=2)
            self.assertIn("another target", done.stderr)
        done = self.noncegrid("search", *options(PLAIN), *words.replace("1,2,3", "3,2,1").split(), *saving)
        self.assertIn("resuming after", done.stderr)
        self.assertEqual(done.stdout, self.noncegrid("search", *options(PLAIN), *words.split()).stdout)

    def test_shards_share_out_the_solutions(self):
        parts = [self.search(BOUND, *self.WORDS, "--all", "--shard", f"{part}/3") for part in (1, 2, 3)]
        self.assertEqual(sorted(itertools.chain(*parts)), self.want)

    def test_a_cluster_finds_the_same(self):
        server = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin:/usr/local/sbin")
        self.assertIsNotNone(server, "this test needs nats-server")
        ready = r"(?s)client connections on (\S+).*Server is ready"
        url = self.launch(server, "-js", "-sd", "store", "-a", "127.0.0.1", "-p", "-1", until=ready)[1]
        self.launch(BINARY, "worker", "--nats", url, "--backend", "cpu", "--threads", "1", until="")
        self.assertEqual(self.search(BOUND, *self.WORDS, "--all", "--nats", url), self.want)
        words = ["--starts-with", "1,2,a", "--contains", "ab", "--zero-bytes", 1, "--count", 200_000, "--all"]
        self.assertEqual(self.search(BOUND, *words, "--nats", url), self.search(BOUND, *words))

    def test_bench_needs_no_target(self):
        for job in (PLAIN, BOUND):
            done = self.noncegrid("bench", *options(job), "--seconds", 0.05, "--backend", "cpu", "--json")
            result = json.loads(done.stdout)
            self.assertEqual(result["name"], job["scheme"] + ", keccak256")
            self.assertGreater(result["hashes_per_second"], 0)


class Recipes(EthereumTest):
    def recipe(self, heading):
        """The two fields that the commands under that heading print first."""
        page = (Path(__file__).resolve().parents[2] / "docs/ethereum.md").read_text()
        block = re.search(f"(?s)### {heading}\n.*?```sh\n(.*?)```", page)[1]
        environment = os.environ | {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
        done = subprocess.run(["bash", "-ec", block], cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()[0].split("\t")

    def test_a_vanity_address(self):
        salt, address = self.recipe("A vanity address")
        self.assertEqual((by_ethers(PLAIN, [salt]), address[:6]), ([address], "0xC0de"))

    def test_a_hook(self):
        salt, address = self.recipe("A Uniswap v4 hook")
        job = PLAIN | {"init_code": CODE + BOB[2:].zfill(64)}
        self.assertEqual((by_ethers(job, [salt]), int(address, 16) % 2**14), ([address], 1 << 7 | 1 << 6))

    def test_the_same_address_on_every_chain(self):
        salt, address = self.recipe("The same address on every chain")
        self.assertEqual((by_ethers(BOUND, [salt]), address[:6]), ([address], "0x0000"))
        self.assertEqual(salt[:44], ALICE.lower() + "00")

    def test_a_function_selector(self):
        nonce, digest = self.recipe("A function selector")
        selector = node(
            "-p", "require('ethers').FunctionFragment.from(process.argv[1]).selector", f"swap_{nonce}(uint)"
        )
        self.assertEqual((selector, digest[:4]), ("0x" + digest[:8], "0000"))


if __name__ == "__main__":
    unittest.main()
