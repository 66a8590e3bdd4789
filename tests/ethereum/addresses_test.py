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
    {"scheme": "createx3", "chain_id": "1"},
    BOUND,
]
COUNT = 4000


def salt_at(job, index):
    front = job.get("caller", "0x").lower()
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
            self.assert_finds(f"--hook-flags {flags:x} --zero-bits 1", lambda a: has_flags(a) and a[2] < "8")
            words = f"--hook-flags {flags:x} --starts-with {address[:4]} --case-sensitive"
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
