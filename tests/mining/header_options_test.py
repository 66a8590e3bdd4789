"""The options of header and genesis that real chains need, and verify header's explanation."""

import struct
import time
import unittest
from itertools import count

from support import MiningTest, pack_header, printed, sha256d, wins

EASY = 0x2000FFFF
GENESIS = (
    "01000000" + "00" * 32 + "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d1dac2b7c"
)


def header(version=1, seconds=1700000000, nonce=0, root=b"r" * 32, bits=EASY):
    return pack_header(version, bytes(32), root, seconds, bits, nonce)


class Options(MiningTest):
    def search(self, *words, status=0):
        return self.start("search", *words, "--json").ends(status)

    def test_a_version_mask_varies_exactly_its_bits(self):
        for mask in (0x0000E000, 0x80140005, 0x00000100):
            flips = [0]
            for bit in (1 << i for i in range(32) if mask >> i & 1):
                flips += [flip | bit for flip in flips]
            options = ["--version-mask", f"{mask:#x}", "--count", 600 * len(flips), "--all"]
            found = self.search("header", header(0x00620104).hex(), *options).records("solution")
            tried = [header(0x00620104 ^ flip, nonce=nonce) for nonce in range(600) for flip in flips]
            self.assertEqual([s["header"] for s in found], [h.hex() for h in tried if wins(h)])
            self.assertTrue(found)

    def test_a_useless_mask_is_refused(self):
        for mask in ("0", "100000000", "xyz"):
            self.refuses("--version-mask", "search", "header", header().hex(), "--version-mask", mask)

    def test_rolling_the_time_past_two_hours_gets_one_warning(self):
        def warnings(seconds, rolled):
            options = ["--roll-time", "--start", rolled << 32, "--solutions", 3]
            return self.search("header", header(seconds=seconds).hex(), *options).err.count("two hours")

        self.assertEqual([warnings(1700000000, 7200), warnings(1700000000, 7201)], [0, 1])
        self.assertEqual(warnings(int(time.time()) + 7000, 3600), 1)

    def test_a_search_that_is_likely_to_roll_too_far_says_so_at_once(self):
        run = self.start("search", "header", header(bits=0x1A00FFFF).hex(), "--roll-time", "--threads", 1)
        run.reaches("the warning", lambda: "--roll-time is likely" in run.err)

    def test_genesis_takes_a_coinbase_with_a_time_field(self):
        coinbase = struct.pack("<IIB32sIB", 1, 1699999000, 1, bytes(32), 2**32 - 1, 2) + b"hi\xff\xff\xff\xff\1"
        coinbase += bytes(13)
        want = next(filter(wins, (header(nonce=nonce, root=sha256d(coinbase)) for nonce in count())))
        puzzle = ["genesis", "--coinbase", coinbase.hex(), "--time", 1700000000, "--bits", f"{EASY:x}"]
        (found,) = self.search(*puzzle).records("solution")
        self.assertEqual(found["hash"], printed(sha256d(want)))
        self.start("verify", *puzzle, "--nonce", found["nonce"]).ends(0)
        self.refuses("--coinbase can't be combined with --message", "search", *puzzle, "--message", "hi")

    def test_genesis_names_all_that_is_missing(self):
        self.refuses("--message, --time, --bits, --pubkey or --script\n", "search", "genesis")
        self.refuses("required: --time, --bits, --nonce\n", "verify", "genesis", "--coinbase", "00")

    def test_genesis_warns_of_a_time_in_the_future(self):
        puzzle = ["genesis", "--message", "m", "--script", "51", "--bits", f"{EASY:x}", "--time"]
        self.assertIn("two hours", self.search(*puzzle, int(time.time()) + 9000).err)
        self.assertNotIn("two hours", self.search(*puzzle, int(time.time())).err)

    def test_verify_header_explains_the_fields_and_keeps_its_one_line_of_output(self):
        run = self.start("verify", "header", GENESIS).ends(0)
        self.assertRegex(run.out, r"\Avalid\t000000000019d6689c085ae1\w+\t.*\n\Z")
        for fact in ("4a5e1e4baab89f3a", "2009-01-03 18:15:05", "difficulty 1\n", "4.3 billion", "2083236893"):
            self.assertIn(fact, run.err)
        self.assertLess(max(map(len, run.err.splitlines())), 80)
        self.assertEqual(self.start("verify", "header", GENESIS, "--quiet").ends(0).err, "")


if __name__ == "__main__":
    unittest.main()
