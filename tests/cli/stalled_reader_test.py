"""A signal stops a run whose output nobody reads."""

import os
import select
import signal
import socket
import subprocess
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


if __name__ == "__main__":
    unittest.main()
