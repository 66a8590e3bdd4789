"""A signal stops a run whose output nobody reads, or whose solutions are slow to write."""

import os
import select
import signal
import socket
import subprocess
import tempfile
import time
import unittest

from search_test import BINARY

FLOODS = (
    ["search", "text", "--prefix", "a", "--zero-bits", "1", "--all", "--threads", "1", "--backend", "cpu"],
    ["mine", "--zero-bits", "0", "--json", "--threads", "1", "--backend", "cpu"],
)


def socket_pair():
    return [end.detach() for end in socket.socketpair()]


class StalledReader(unittest.TestCase):
    def test_a_signal_gets_through_with_both_streams_full(self):
        for make_ends in (os.pipe, socket_pair):
            for words in FLOODS:
                with self.subTest(ends=make_ends.__name__, command=words[0]):
                    reader, writer = make_ends()
                    child = subprocess.Popen([BINARY, *words], stdout=writer, stderr=writer)
                    try:
                        while select.select([], [writer], [], 0)[1] and child.poll() is None:
                            time.sleep(0.01)
                        child.terminate()
                        self.assertEqual(child.wait(20), 128 + signal.SIGTERM)
                    finally:
                        child.kill()
                        child.wait()
                        os.close(reader)
                        os.close(writer)


class SlowEffects(unittest.TestCase):
    def test_a_signal_stops_the_writing_of_many_commits(self):
        with tempfile.TemporaryDirectory() as folder:
            git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
            for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "First"]):
                subprocess.run([*git, *words], cwd=folder, check=True)
            search = [BINARY, "search", "git", "--zero-bits", "1", "--all", "--backend", "cpu", "--quiet"]
            with subprocess.Popen(search, cwd=folder, stdout=subprocess.PIPE) as child:
                self.assertTrue(child.stdout.readline())
                child.terminate()
                self.assertLess(len(child.stdout.readlines()), 500)
            self.assertEqual(child.returncode, 128 + signal.SIGTERM)


if __name__ == "__main__":
    unittest.main()
