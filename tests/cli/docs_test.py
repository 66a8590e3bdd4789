"""Runs every ```sh block of the README and docs/, and follows their links.

An ```output block holds exactly what the command before it prints on stdout. A ```text block is not checked.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_of(page):
    return re.findall(r"^```sh\n(.*?)^```\s*(?:^```output\n(.*?)^```)?", page.read_text(), re.M | re.S)


def check_links(folder):
    return subprocess.run([ROOT / "tools/check-links", folder], capture_output=True, text=True)


class Docs(unittest.TestCase):
    def run_in(self, folder, command, output):
        path = f"{Path(os.environ['NONCEGRID']).parent}:{os.environ['PATH']}"
        options = {"cwd": folder, "env": os.environ | {"PATH": path, "HOME": folder}, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["bash", "-e", "-c", command], capture_output=True, timeout=120, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        if output:
            self.assertEqual(done.stdout.decode(), output)

    def test_each_command_of_the_reference_runs_alone(self):
        blocks = [(page, *block) for page in PAGES if page != TUTORIAL for block in commands_of(page)]
        self.assertGreater(len(blocks), 20)
        for page, command, output in blocks:
            with self.subTest(page=page.name, command=command), tempfile.TemporaryDirectory() as folder:
                self.run_in(folder, command, output)

    def test_the_tutorial_runs_in_order(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        steps = commands_of(TUTORIAL)
        self.assertEqual(sum(bool(output) for _, output in steps), TUTORIAL.read_text().count("```output"))
        for command, output in steps:
            with self.subTest(command=command):
                self.run_in(folder, command, output)
        self.assertIn("<img", Path(folder, "speed.html").read_text())

    def test_no_link_is_dead(self):
        self.assertEqual(check_links(ROOT).stderr, "")

    def test_a_missing_file_or_heading_is_a_dead_link(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "README.md").write_text("# A `b`, c?\n[1](#a-b-c) [2](#d) [3](gone.md) [4](README.md#e) [5](..)")
        done = check_links(folder)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(re.findall(r"link: (.*)", done.stderr), ["#d", "gone.md", "README.md#e", ".."])


if __name__ == "__main__":
    unittest.main()
