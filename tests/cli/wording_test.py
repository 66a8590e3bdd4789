"""What a person sees: lines that fit a terminal of 80 columns, and a benchmark's figures in context."""

import json
import os
import pty
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["NONCEGRID"]
SAVED = Path(__file__).resolve().parents[1] / "fixtures/results-v1.json"


def run(*words, **options):
    return subprocess.run([BINARY, *map(str, words)], capture_output=True, text=True, timeout=200, **options)


def on_terminal(command):
    """Both streams as a terminal gets them, with a line for each redrawing of the live one."""
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "CUDA_VISIBLE_DEVICES": ""}
    shown = b""
    with subprocess.Popen([BINARY, *shlex.split(command)], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        try:
            while part := os.read(reader, 4096):
                shown += part
        except OSError:
            pass  # Linux reports a closed terminal as an error.
    os.close(reader)
    return shown.decode().replace("\x1b[K", "").splitlines()


def help_pages(path=()):
    page = run(*path, "--help").stdout
    yield page
    for name in re.findall(r"^  (\S+)", page.partition("\nSubcommands:\n")[2].partition("\n\n")[0], re.M):
        yield from help_pages((*path, name))


class Width(unittest.TestCase):
    def assert_fit(self, lines):
        self.assertTrue(lines)
        self.assertEqual([line for line in lines if len(line) >= 80], [])

    def test_every_help_page_fits(self):
        lines = [line for page in help_pages() for line in page.splitlines()]
        # A block header is one word of 160 digits.
        self.assert_fit([re.sub("[0-9a-f]{160}", "HEADER", line) for line in lines])

    def test_messages_and_tables_fit_a_terminal(self):
        for command in (
            "search text --zero-bits 70 --time-limit 1.2s",
            "search text --length 1..2 --chars a-z --zero-bits 30",
            "search text --zero-bits 4 --backend cuda",
            "search nothing",
            "plan text --prefix hello --length auto --zero-bits 40",
            "plan text --hash keccak256 --alphabet alnum --length 9 --best",
            "devices",
            "mine --blocks 3 --zero-bits 8",
            "bench text --seconds 1ms",
            "bench layouts --items 100 --seconds 1ms",
            f"bench report '{SAVED}'",
        ):
            with self.subTest(command):
                self.assert_fit(on_terminal(command))

    def test_an_error_is_one_line_in_a_pipe_and_has_the_same_words_on_a_terminal(self):
        (line,) = run("search", "nothing").stderr.splitlines()
        shown = on_terminal("search nothing")
        self.assertGreater(len(shown), 1)
        self.assertEqual(" ".join(shown).split(), line.split())

    def test_a_wrapped_example_is_still_one_command(self):
        example = run("search", "genesis", "--help").stdout.partition("Example:\n")[2]
        self.assertIn("\\\n", example)
        script = f'noncegrid() {{ echo "$@"; }}; {example}'
        echoed = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True, check=True).stdout
        self.assertEqual(echoed.split(), example.replace("\\\n", "").split()[1:])


class Bench(unittest.TestCase):
    def test_the_plain_loop_hashes_the_job_itself(self):
        def loop(*job):
            done = run("bench", "text", *job, "--backend=cpu", "--threads=1", "--seconds=1ms", "--json")
            return json.loads(done.stdout)["plain_loop"]

        short, long = loop(), loop("--prefix", "p" * 64000)
        self.assertEqual((short["library"], short["threads"]), ("OpenSSL", 1))
        # A thousand times the blocks, which no load on the machine hides.
        self.assertGreater(short["hashes_per_second"], 10 * long["hashes_per_second"])
        self.assertEqual(loop("--hash=keccak256")["library"], "Crypto++")

    def test_a_rate_is_set_beside_the_loop_and_turned_into_times(self):
        # 800 MH/s: 2^32 hashes take 5.4 s, and 2^40 take 1,374 s.
        result = json.loads(SAVED.read_text().splitlines()[0])
        result["plain_loop"] = {"library": "OpenSSL", "threads": 8, "hashes_per_second": 64e6}
        saved = json.dumps(result)
        done = run("bench", "report", "-", input=saved)
        self.assertRegex(done.stdout, r"800 MH/s .* 64 MH/s +12.5x +23 minutes\n")
        self.assertIn("32 bits 5.4 s", " ".join(done.stderr.split()))
        self.assertEqual(json.loads(run("bench", "report", "-", "--json", input=saved).stdout), result)
        with tempfile.TemporaryDirectory() as folder:
            run("bench", "report", "-", "--report", Path(folder, "page.html"), input=saved)
            self.assertRegex(Path(folder, "page.html").read_text(), ">64 MH/s<.*>12.5×<.*>23 minutes<")


if __name__ == "__main__":
    unittest.main()
