"""Runs every ```sh block of the README and docs/, and follows their links."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Docs(unittest.TestCase):
    def test_the_commands_run(self):
        path = f"{Path(os.environ['NONCEGRID']).parent}:{os.environ['PATH']}"
        blocks = [(page, b) for page in PAGES for b in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)]
        self.assertGreater(len(blocks), 20)
        for page, block in blocks:
            with self.subTest(page=page.name, block=block), tempfile.TemporaryDirectory() as folder:
                environment = os.environ | {"PATH": path, "HOME": folder}
                options = {"cwd": folder, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 120}
                done = subprocess.run(["bash", "-e", "-c", block], capture_output=True, **options)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
