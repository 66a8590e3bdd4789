"""Turns the values of a Python call into the text that the command line would have given."""

import json
import operator
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import IO, Any, TypeAlias

from ._keywords import in_python_terms, signature_of, suggestion

Value: TypeAlias = (
    str | bytes | int | float | timedelta | os.PathLike[Any] | Mapping[str, Any] | Sequence[str | bytes | int] | None
)

# The options in hex that are numbers. In the others a leading zero counts, which an int would lose.
HEX_NUMBERS = {"target", "mask", "value", "bits", "version_mask", "hook_flags"}
# Bytes for a HEX option may be hex digits (b"c0ffee") or the raw value. Only a value this long is taken as raw: a
# shorter one is too often printable by chance, and would then be read as digits.
SHORTEST_RAW_HEX = 16
# How the command line joins the items of a value, by the value's name.
SEPARATORS = {"LIST": ",", "I/N": "/", "X[xY]": "x"}


def wrong_type(label: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{label} must be {wanted}, not {type(value).__name__}")


def integer_of(value: Any) -> int | None:
    """NumPy's integers count too, but not True and False."""
    return operator.index(value) if hasattr(value, "__index__") and not isinstance(value, bool) else None


def text_of(label: str, value: object, wanted: str = "str, bytes or int") -> bytes:
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if (number := integer_of(value)) is None:
        raise wrong_type(label, wanted, value)
    return b"%d" % number


def hex_of(label: str, value: object) -> bytes:
    if (number := integer_of(value)) is not None:
        if label not in HEX_NUMBERS:
            raise wrong_type(label, "hex digits in a str or bytes", value)
        digits = b"%x" % number
        return b"0x" + digits.zfill(len(digits) + len(digits) % 2)
    text = text_of(label, value, "hex digits in a str or bytes")
    if isinstance(value, str) or re.fullmatch(rb"[\s -~]*", text):
        return text
    if len(text) < SHORTEST_RAW_HEX:
        raise ValueError(f"{label}: {text!r} is not hex digits; for raw bytes give their .hex()")
    return text.hex().encode()


def duration_of(label: str, value: object) -> bytes:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(seconds, float):
        return format(Decimal(str(seconds)), "f").encode()
    return text_of(label, seconds, "seconds, a timedelta or a str such as '5m'")


def plain_value_of(label: str, value_name: str, value: object) -> bytes:
    separator = ".." if label == "length" else SEPARATORS.get(value_name)
    if separator and isinstance(value, tuple | list):
        return separator.encode().join(text_of(label, item) for item in value)
    if value_name == "N" and isinstance(value, float) and value.is_integer():
        return b"%d" % value
    return text_of(label, value)


class Call:
    """One call's arguments as text. As a context, it holds their scratch files."""

    def __init__(self, verb: str, puzzle: str, inputs: Sequence[Value], options: Mapping[str, Value]) -> None:
        # A dict or a list stands in for a file by being written to one. Each has the name that messages give it.
        self._files: dict[IO[bytes], str] = {}
        signature = signature_of(verb, puzzle)
        if inputs and not signature.input_name:
            raise TypeError(f"the {puzzle} puzzle takes keywords only")
        if len(inputs) > 1 and not signature.takes_many_inputs:
            raise TypeError(f"the {puzzle} puzzle takes one {signature.input_name}, not {len(inputs)}")
        for keyword in options:
            if keyword not in signature.options:
                known = [*signature.options, *(["progress"] if verb == "search" else [])]
                hint = suggestion(keyword, known) or f"; keywords({puzzle!r}, {verb!r}) lists them"
                raise TypeError(f"{keyword!r} is not a keyword to {verb} the {puzzle} puzzle{hint}")
        self.inputs = [self._convert(signature.input_name, signature.input_name, value) for value in inputs]
        self.values: dict[str, bytes] = {}
        for keyword, value in options.items():
            option = signature.options[keyword]
            if value is not None and (option.value_name or value is not False):
                self.values[option.name] = self._convert(keyword, option.value_name, value)

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for file in self._files:
            file.close()

    def reword(self, message: str) -> str:
        for file, label in self._files.items():
            message = message.replace(file.name, label)
        return in_python_terms(message)

    def _convert(self, label: str, value_name: str, value: object) -> bytes:
        if not value_name:
            if value is not True:
                raise wrong_type(label, "True or False", value)
            return b""
        if value_name == "S":
            return text_of(label, value)
        if value_name in ("HEX", "ADDRESS"):
            return hex_of(label, value)
        if value_name == "DURATION":
            return duration_of(label, value)
        text = self._path_of(label, value) if value_name == "FILE" else plain_value_of(label, value_name, value)
        if b"\0" in text:
            raise ValueError(f"{label} holds a zero byte")
        return text

    def _path_of(self, label: str, value: object) -> bytes:
        if isinstance(value, str | bytes | os.PathLike):
            return os.fsencode(value)
        if label == "FILE" and isinstance(value, Mapping):
            return self._scratch_file("the dict", json.dumps(dict(value)).encode())
        if label == "prefixes" and isinstance(value, list | tuple):
            lines = [text_of(label, line) for line in value]
            if not all(re.fullmatch(rb"(?!\xef\xbb\xbf|\xff\xfe|\xfe\xff)[^\n]*[^\r\n]", line) for line in lines):
                raise ValueError("prefixes: each must be a line that is not empty, with no line end or byte-order mark")
            return self._scratch_file("the list", b"\n".join(lines))
        raise wrong_type(label, "a path", value)

    def _scratch_file(self, label: str, content: bytes) -> bytes:
        file = tempfile.NamedTemporaryFile(prefix="noncegrid-")
        file.write(content)
        file.flush()
        self._files[file] = label
        return os.fsencode(file.name)
