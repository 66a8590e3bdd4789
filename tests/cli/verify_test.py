"""verify, on one result and on many. Expected values come from hashlib."""

import hashlib
import json
import os
import random
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

from search_test import BINARY, GENESIS, records, run, sha256, winners

ABC = ["text", "--prefix", "abc", "--zero-bits", 10]
WINNER = f"1010\t{sha256('abc1010')}"


def verdicts(*words, lines):
    done = run("verify", *words, "--each", "-", "--json", input=os.fsencode(lines), text=False)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def validity(*words, lines):
    status, found = verdicts(*words, lines=lines)
    return status, [(verdict["line"], verdict["valid"]) for verdict in found]


class OneResult(unittest.TestCase):
    def test_best_accepts_any_nonce_and_a_missing_target_suggests_it(self):
        job = ["verify", "text", "--prefix", "abc", "--nonce", 1010]
        self.assertEqual(run(*job, "--best").stdout, f"valid\t{sha256('abc1010')}\t10 zero bits\n")
        one = next(n for n in range(99) if sha256(f"abc{n}")[0] in "4567")
        self.assertRegex(run("verify", "text", "--prefix", "abc", "--nonce", one, "--best").stdout, r"\t1 zero bit\n")
        self.assertEqual(run(*job, "--best", "--zero-bits", 11).returncode, 1)
        self.assertRegex(run(*job).stderr, "a target is required.*--best")

    def test_a_shallenge_job_file_checks_the_rules_of_the_nonce(self):
        job = ["verify", "--config", Path(__file__).parents[2] / "configs/shallenge.toml", "--nonce"]
        self.assertIn(sha256("yourname/Hi+"), run(*job, "Hi+").stdout)
        self.assertEqual([run(*job, nonce).returncode for nonce in ("A", "A" * 64, "A" * 65, "a b")], [0, 0, 1, 1])

    def test_the_nonce_must_lie_in_the_space_if_one_is_given(self):
        cases = [
            ("", "any thing", ""),
            ("--length 4", "0042", ""),
            ("--length 4", "042", "length is 3, not 4"),
            ("--length 4", "00a2", "'a' at position 3"),
            ("--length 2..3", "4", "not 2 to 3"),
            ("--length 2..3 --every-length", "04", ""),
            ("--length 2..3 --every-length", "0404", "not 2 to 3"),
            ("--alphabet lower", "a", ""),
            ("--alphabet lower", "ba", ""),
            ("--alphabet lower", "ab", "padded with 'a'"),
            ("--binary le32", "a b!", ""),
            ("--binary le64", "a b!", "length is 4, not 8"),
        ]
        for space, nonce, reason in cases:
            (verdict,) = records("verify", "text", "--best", *space.split(), "--nonce", nonce, kind="verdict")
            self.assertEqual((verdict["valid"], verdict["hash"]), (not reason, sha256(nonce)), (space, nonce))
            self.assertIn(reason, verdict["reason"])

    def test_a_verdict_speaks_of_the_target_that_was_given(self):
        nonce = next(i for i in range(10**5) if sha256(str(i)).endswith("800"))
        job, digest = ["verify", "text", "--nonce", nonce], sha256(str(nonce))
        self.assertIn("\t11 trailing zero bits\n", run(*job, "--trailing-zero-bits", 9).stdout)
        self.assertIn("11 trailing zero bits; 12 are required", run(*job, "--trailing-zero-bits", 12).stdout)
        self.assertIn(f"\tmatches {digest[:3]}???", run(*job, "--starts-with", digest[:3]).stdout)
        self.assertIn(f"\tat most {digest}", run(*job, "--below", int(digest, 16) + 1).stdout)
        self.assertIn("\tmatches ???", run("verify", "header", GENESIS + "1dac2b7c", "--ends-with", "e26f").stdout)


class ManyResults(unittest.TestCase):
    def test_every_line_of_a_long_input_gets_its_verdict_however_it_is_saved(self):
        rng = random.Random(3)
        lines = [rng.choice(["", str(n), f"{n}\t{sha256(f'm{n}').upper()}"]) for n in range(9000)]
        saved = "\ufeff" + "".join(line + rng.choice(["\n", "\r\n"]) for line in lines) + "7"
        good = set(winners("m", range(9000), "0"))
        want = [(n + 1, n in good) for n, line in enumerate(lines) if line] + [(9001, 7 in good)]
        self.assertEqual(validity("text", "--prefix", "m", "--zero-bits", 4, lines=saved), (1, want))

    def test_the_output_of_a_search_is_valid_and_rubbish_before_it_is_not(self):
        event = json.dumps({"pubkey": "a" * 64, "created_at": 1, "kind": 1, "tags": [], "content": "a\tb\n"})
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "list").write_text("alice\n\nbob\ncarol\n")
            Path(folder, "event").write_text(event)
            three = ["--solutions", 3]
            for puzzle, search in (
                (["text", "--suffix", "s", "--hash", "sha1"], three),
                (["text", "--binary", "be32"], three),
                (["text", "--chars", "\t\n\r\\ ", "--length", 9], three),
                (["text", "--chars", "\\x0a", "--length", 9], three),
                (["text", "--prefixes", f"{folder}/list", "--length", "auto"], []),
                (["header"], [GENESIS + "00000000", *three]),
                (["hashcash"], ["a", "b", "c"]),
                (["nostr"], [f"{folder}/event", *three]),
            ):
                with self.subTest(puzzle=puzzle):
                    found = run("search", *puzzle, "--zero-bits", 8, *search).stdout
                    check = [*puzzle, "--zero-bits", 8]
                    self.assertEqual(validity(*check, lines=found), (0, [(1, True), (2, True), (3, True)]))
                    want = [(n, n > 2) for n in range(1, 6)]
                    self.assertEqual(validity(*check, lines="\0\udcff\t?\n--x\n" + found), (1, want))

    def test_a_line_says_why_it_is_invalid(self):
        _, found = verdicts(*ABC, lines=f"1010\t{'0' * 64}\n1010\txyz\n1010 \n\t\n\tab\n1010,{'0' * 64}")
        reasons = ("another hash", "last field", "white space", "no nonce", "only a tab")
        for verdict, reason in zip(found, reasons, strict=True):
            self.assertIn(reason, verdict["reason"])

    def test_a_line_of_a_list_is_checked_against_its_own_prefix(self):
        with tempfile.NamedTemporaryFile("w") as names:
            print("xyz\n\nabc", file=names, flush=True)
            lines = "".join(f"{n}\t1010\n" for n in (3, 1, 2, 4, 0, 3))
            _, found = validity("text", "--prefixes", names.name, "--zero-bits", 10, lines=lines)
        self.assertEqual([line for line, valid in found if valid], [1, 6])

    def test_no_result_is_a_failure(self):
        self.assertEqual(validity(*ABC, lines="\n\r\n"), (1, []))

    def test_a_line_over_the_limit_is_invalid_and_the_run_goes_on(self):
        longest = "n" * (4 << 20)
        _, found = verdicts("text", "--best", lines=f"{longest}\r\n{longest}n\n1\n{longest * 2}")
        self.assertEqual([verdict["hash"] for verdict in found], [sha256(longest), "", sha256("1"), ""])
        self.assertIn("limit of 4 MiB", found[1]["reason"])

    def test_memory_stays_small(self):
        if b"__asan_init" in Path(BINARY).read_bytes():
            self.skipTest("AddressSanitizer keeps freed memory")
        words = [BINARY, "verify", "text", "--best", "--each", "-"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
            child.stdin.write(b"1\n" * 10**6 + b"n" * (64 << 20))
            child.stdin.flush()
            status = Path(f"/proc/{child.pid}/status").read_text()
        self.assertLess(int(status.partition("VmHWM:")[2].split()[0]), 32 << 10)

    def test_each_verdict_comes_before_the_next_line(self):
        words = [BINARY, "verify", *map(str, ABC), "--each", "-"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
            for piece, verdict in ((b"7\n10", b"invalid"), (b"10\n", b"valid")):
                child.stdin.write(piece)
                self.assertTrue(select.select([child.stdout], [], [], 60)[0])
                self.assertEqual(child.stdout.readline().split(b"\t")[0], verdict)

    def test_a_bad_option_or_file_is_a_usage_error(self):
        for words, lines, cause in (
            (["header", "--zero-bits", 999], GENESIS + "1dac2b7c", "--zero-bits"),
            (["header", GENESIS], "", "can't be combined with HEX"),
            ([*ABC, "--nonce", 1], "", "can't be combined with --nonce"),
            (["text", "--best", "--prefix-file", "-"], "", "stdin"),
            (ABC, WINNER.encode("utf-16"), "UTF-16"),
        ):
            done = run("verify", *words, "--each", "-", input=os.fsencode(lines), text=False)
            self.assertEqual((done.returncode, done.stdout), (2, b""), words)
            self.assertIn(cause, done.stderr.decode())

    def test_invisible_bytes_get_one_warning(self):
        done = run("verify", *ABC, "--each", "-", input=f"{WINNER}\n\ufeff{WINNER}\n" * 999)
        self.assertEqual(done.stderr.count("\n"), 1)
        self.assertIn("line 2 has a byte-order mark", done.stderr)

    def test_stamps_are_held_to_the_demands(self):
        def stamp(resource):
            tried = (f"1:4:200101:{resource}::r:{n}" for n in range(999))
            return next(each for each in tried if hashlib.sha1(each.encode()).hexdigest()[0] == "0")

        lines = f"{stamp('a')}\n{stamp('b')}\n"
        self.assertEqual(
            validity("hashcash", "--resource", "B", "--zero-bits", 4, lines=lines), (1, [(1, False), (2, True)])
        )


if __name__ == "__main__":
    unittest.main()
