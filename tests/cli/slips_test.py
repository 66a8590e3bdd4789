"""Input that may not mean what it seems to, through the executable. Expected values come from hashlib."""

import hashlib
import itertools
import os
import pty
import re
import string
import subprocess
import tempfile
import unittest
from itertools import product

from search_test import BINARY, indices, records, run, sha256, winners

EASY = ["search", "text", "--zero-bits", 2]


def warnings(*words, stdin=b"", status=0):
    done = run(*words, "--log-level", "warning", input=stdin, text=False)
    assert done.returncode == status, done.stderr
    return done.stderr.decode()


class Passwords(unittest.TestCase):
    def test_a_misplaced_password_is_refused_and_not_shown(self):
        pool = ["mine", "-o", "stratum+tcp://127.0.0.1:1"]
        for words, cause in (
            ([*pool, "-u", "-p", "hunter2"], "--user took '-p'"),
            ([*pool, "-u", "me", "-p", "my", "hunter2"], "unexpected argument"),
            (["-phunter2", "mine"], "'-p' is not an option"),
            ([*pool, "-u", "me", "-p", "hunter2\udce4"], "must be UTF-8"),
        ):
            message = warnings(*words, status=2)
            self.assertIn(cause, message)
            self.assertNotIn("hunter2", message)


class Warnings(unittest.TestCase):
    def test_a_likely_slip_is_named_and_the_run_goes_on(self):
        prefix_file, prefixes = [*EASY, "--prefix-file", "-"], [*EASY, "--prefixes", "-"]
        for words, stdin, pattern in (
            ([*EASY, "--prefix", "abc\r"], b"", r"--prefix: .*carriage return.*'abc\\x0d'"),
            (prefix_file, "hi".encode("utf-16"), r"--prefix-file: .*UTF-16.*h\\x00i"),
            (prefix_file, "hi".encode("utf-16-le"), "--prefix-file: line 1 has a zero byte"),
            (prefix_file, "\ufeffhi".encode(), "--prefix-file: line 1 has a byte-order mark"),
            (prefixes, b"a\nb\0\n", r"--prefixes: line 2 has a zero byte.*'b\\x00'"),
            (prefixes, "\ufeffa\n\ufeffb\n".encode(), r"--prefixes: line 2 .*'\\xef\\xbb\\xbfb'"),
            (prefixes, b"a\rb\r", "--prefixes: line 1 has a carriage return"),
            (["hash"], b"a\r\n" * 40000 + b"b\rc\n" * 40000, "stdin: line 40001 has a carriage return"),
        ):
            self.assertRegex(warnings(*words, stdin=stdin), rf"\A.*{pattern}.*\n\Z")

    def test_ordinary_input_gets_none(self):
        for words, stdin in (
            ([*EASY, "--chars", "+-/09"], b""),
            (["search", "text", "--target", "01" + "0" * 62], b""),
            ([*EASY, "--prefix-file", "-"], b"\0\x80\r binary"),
            ([*EASY, "--prefixes", "-"], "a\r\nb\r\n".encode("utf-16")),
            (["hash"], "\ufeffa\r\n，\r\n".encode()),
        ):
            self.assertEqual(warnings(*words, stdin=stdin), "")

    def test_a_hyphen_in_chars_is_a_range_only_where_it_rises_within_one_kind(self):
        for option, symbols in (
            ("--chars=a-z0-9", string.ascii_lowercase + string.digits),
            ("--chars=A-Ca-b", "ABCab"),
            ("--chars=a-c-e", "abcde"),
            ("--chars=-ac", "-ac"),
            ("--chars=ac-", "ac-"),
            ("--chars=z-a", "z-a"),
            ("--chars=A-z", "A-z"),
            ("--chars=9-A", "9-A"),
            ("--chars-hex= 0x412D5A ", "A-Z"),
        ):
            found = run("search", "text", option, "--length", 1, "--zero-bits", 0, "--all").stdout
            self.assertEqual("".join(line[0] for line in found.splitlines()), symbols)

    def test_a_refusal_names_the_slip_behind_it(self):
        for words, pattern in (
            ([*EASY, "--chars", "a-zq"], "--chars: the byte 'q' appears twice"),
            ([*EASY, "--chars", "hex"], "--chars: .*--alphabet hex.*--chars-hex 686578"),
            ([*EASY, "--chars", "aé"], "--chars: .*several bytes.*--chars-hex"),
            (["verify", "text", "--prefixes", "-", "--nonce", 1, "--best"], "--prefixes is for many results"),
            (["search", "text", "--target", 2**240], f"--below {2**240} .*--target 0x{2**240} "),
            (["search", "text", "--target", "9" * 64], "--target: .*--below 9{64} .*0x9{64} "),
            ([*EASY, "--length", "4-8"], r"--length: '4-8' is not N, MIN\.\.MAX or auto"),
            ([*EASY, "--every-length"], "needs --length"),
            ([*EASY, "--alphabet", "\u202ereversed"], r"'\\xe2\\x80\\xaereversed'"),
            (["search", "nostr", "-", "--best"], "worth only the target that it commits to"),
        ):
            self.assertRegex(warnings(*words, status=2), rf"\A.*{pattern}.*\n\Z")

    def test_the_odds_are_not_given_for_part_of_a_known_digest(self):
        job = ["search", "text", "--suffix", "salt", "--length", 3, "--starts-with"]
        self.assertEqual(warnings(*job, sha256("042salt")[:12]), "")
        self.assertIn("unless the target was made from", warnings(*job, sha256("042salt")[:8]))
        self.assertIn("probability", warnings(*job, "0" * 32, status=1))

    def test_a_flag_that_drops_best_from_a_job_file_says_so(self):
        job, search = b'puzzle = "text"\nbest = true\ncount = 99\n', ["search", "--config", "-", "--zero-bits", 2]
        self.assertRegex(warnings(*search, stdin=job), "line 2: best is dropped.*add --best")
        self.assertEqual(warnings(*search, "--best", stdin=job), "")

    def test_stdin_serves_once(self):
        for job, flags in (
            ('puzzle = "text"\nprefix-file = "-"', []),
            ('puzzle = "text"', ["--suffix-file", "/dev/stdin"]),
            ('puzzle = "nostr"\ninput = "-"', []),
        ):
            said = warnings("search", "--config", "-", "--zero-bits", 2, *flags, stdin=job.encode(), status=2)
            self.assertIn("both read stdin", said)


class AsTyped(unittest.TestCase):
    def test_below_is_strict_and_takes_each_form(self):
        index = winners("b", range(9000), "00")[0]
        job, hash_value = ["text", "--prefix", "b", "--count", index + 1, "--below"], int(sha256(f"b{index}"), 16)
        for number in (hash_value + 1, hex(hash_value + 1), "2^248"):
            self.assertEqual(indices(*job, number), [index])
        self.assertEqual(indices(*job, hash_value), [])

    def test_brackets_in_a_value_stay_text(self):
        for prefix in ("[[aabb]]", "[]", "{}", '"quoted"', "%%", "++"):
            for flags in (["--prefix", prefix], [f"--prefix={prefix}"]):
                (verdict,) = records("verify", "text", *flags, "--nonce=", "--best", kind="verdict")
                self.assertEqual(verdict["hash"], sha256(prefix))

    def test_control_characters_in_a_nonce_do_not_break_its_line(self):
        done = run("search", "text", "--chars", "\n\x1b\\a", "--length", 1, "--zero-bits", 0, "--all")
        shown = {"\n": r"\x0a", "\x1b": r"\x1b", "\\": r"\x5c", "a": "a"}
        self.assertEqual(done.stdout, "".join(f"{escaped}\t{sha256(raw)}\n" for raw, escaped in shown.items()))

    def test_a_stamp_has_the_form_asked_for(self):
        stamp = run("search", "hashcash", "AbC", "--zero-bits=8", "--keep-case", "--length=5", "--date-width=10").stdout
        self.assertRegex(stamp, r"\A1:8:\d{10}:AbC::[^:]{16}:[^:]{5}\n\Z")
        self.assertEqual(hashlib.sha1(stamp.strip().encode()).digest()[0], 0)
        self.assertIn("--date-width", warnings("search", "hashcash", "a", "--date-width", 8, status=2))

    def test_no_command_at_all_prints_the_help(self):
        self.assertEqual((run().returncode, run().stdout), (0, run("--help").stdout))

    def test_a_terminal_is_told_of_records_and_when_the_next_is_expected(self):
        reader, terminal = pty.openpty()
        words = [BINARY, "search", "text", "--best", "--threads", "1", "--backend", "cpu", "--time-limit", "60"]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=terminal) as child:
            os.close(terminal)
            shown = b""
            while not re.search(rb"record: \d+ zero bits after \d(.|\n)*next (is )?expected in \d", shown):
                shown += os.read(reader, 4096)
            child.terminate()
        os.close(reader)

    def test_a_terminal_is_told_of_every_record_and_which_are_from_an_earlier_run(self):
        hashes = [int.from_bytes(hashlib.sha256(b"%d" % n).digest()) for n in range(5000)]
        bits = [256 - low.bit_length() for low in dict.fromkeys(itertools.accumulate(hashes, min))]
        with tempfile.TemporaryDirectory() as folder:
            words = [BINARY, "search", "text", "--best", "--count=5000", f"--checkpoint={folder}/state"]
            for when in (rb"after \d", rb"in an earlier run"):
                reader, terminal = pty.openpty()
                subprocess.run(words, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
                shown = b""
                while b"found" not in shown:
                    shown += os.read(reader, 4096)
                os.close(terminal)
                os.close(reader)
                scores = [b"1 zero bit" if n == 1 else b"%d zero bits" % n for n in bits]
                self.assertEqual(re.findall(rb"record: (\d+ zero \w+) " + when, shown), scores)


class EveryLength(unittest.TestCase):
    def test_each_length_is_searched_in_turn_on_every_back_end(self):
        nonces = ["".join(letters) for length in range(2, 9) for letters in product("abc", repeat=length)]
        for prefix, backend in product(("", "p" * 52, "p" * 60), ("cpu", "emulate")):
            job = ["search", "text", "--prefix", prefix, "--chars=abc", "--length=2..8", "--every-length", "--all"]
            found = records(*job, "--zero-bits", 4, "--start", 5, "--backend", backend, kind="solution")
            want = [(str(i), n) for i, n in enumerate(nonces) if i >= 5 and sha256(prefix + n)[0] == "0"]
            self.assertEqual([(s["index"], s["nonce"]) for s in found], want)

    def test_a_checkpoint_knows_its_lengths(self):
        with tempfile.TemporaryDirectory() as folder:
            job = [*EASY, "--count", 50, "--every-length", "--checkpoint", f"{folder}/state", "--length"]
            self.assertEqual([run(*job, lengths).returncode for lengths in ("1..4", "1..4", "2..4", "4")], [0, 0, 2, 2])

    def test_a_range_of_lengths_that_finds_nothing_suggests_it(self):
        job = ["search", "text", "--length", "1..4", "--starts-with", sha256("42")[:10]]
        self.assertRegex(run(*job).stderr, "only length 4 was searched.*--every-length")
        self.assertEqual(warnings(*job, "--every-length"), "")


if __name__ == "__main__":
    unittest.main()
