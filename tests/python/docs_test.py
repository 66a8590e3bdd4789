"""Runs the examples of docs/python.md. A stand-in for pwntools gives each solver the challenge in its comment."""

import hashlib
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"


def number(data):
    return int.from_bytes(hashlib.sha256(data).digest())


# The servers' checks, in the page's order.
JUDGES = [
    lambda answer: number(b"Xk3fQ9" + answer) < 2**236,
    lambda answer: answer == b"G7pd",
    lambda answer: hashlib.md5(answer).hexdigest().startswith("4f2a1"),
    lambda answer: number(b"r8Zw" + int(answer).to_bytes(8, "little")) < 2**256 // 500000,
    lambda answer: re.match(rb"1:20:\d+:kq2xv7:", answer) and hashlib.sha1(answer).hexdigest().startswith("00000"),
]


def test_the_examples_run_and_the_solvers_are_right(monkeypatch):
    answers, steps, names = [], [], {}

    def recvregex(pattern, capture):
        return re.search(pattern, names["challenge"])

    tube = SimpleNamespace(recvregex=recvregex, sendline=answers.append)
    bar = nullcontext(SimpleNamespace(update=steps.append))
    monkeypatch.setitem(sys.modules, "pwn", SimpleNamespace(remote=lambda host, port: tube))
    monkeypatch.setitem(sys.modules, "tqdm", SimpleNamespace(tqdm=lambda **options: bar))
    for block in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.M | re.S):
        names["challenge"] = block.splitlines(keepends=True)[0].encode()
        exec(block, names)
    for judge, answer in zip(JUDGES, answers, strict=True):
        assert judge(answer), answer
    assert sum(steps) > 0
