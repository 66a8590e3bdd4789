"""The keywords of each puzzle, which are the command's options, and how to name them in a message."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from . import _core

# Matches an option in a message. It also matches quotations, only to skip them: they hold the user's own text.
OPTION_OR_QUOTATION = re.compile(r"(?<!\w)'[^']*'|(?<![\w/-])--([a-z][a-z0-9-]*)(?:( )(?:(c0ffee|auto)|(?=\d)))?")


@dataclass(frozen=True)
class Option:
    name: str
    value_name: str
    help: str


@dataclass(frozen=True)
class Signature:
    input_name: str
    takes_many_inputs: bool
    options: dict[str, Option]


SIGNATURES = {
    verb: {
        puzzle: Signature(input_name, many, {option[0].replace("-", "_"): Option(*option) for option in options})
        for puzzle, (input_name, many, options) in table.items()
    }
    for verb, table in (("search", _core.search_table()), ("verify", _core.verify_table()))
}
KEYWORDS = {keyword for table in SIGNATURES.values() for signature in table.values() for keyword in signature.options}


def in_python_terms(message: str) -> str:
    """Rewrites `--zero-bits` as `zero_bits`, and `--zero-bits 20` as `zero_bits=20`."""

    def rewrite(match: re.Match[str]) -> str:
        keyword = (match[1] or "").replace("-", "_")
        if keyword not in KEYWORDS:
            return match[0]
        return keyword + ("=" if match[2] else "") + (f'"{match[3]}"' if match[3] else "")

    return OPTION_OR_QUOTATION.sub(rewrite, message)


def suggestion(word: str, known: Iterable[str]) -> str:
    dashed = [name.replace("_", "-") for name in known]
    return _core.suggestion(word.replace("_", "-").encode(errors="replace"), dashed).replace("-", "_")


def signature_of(verb: str, puzzle: str) -> Signature:
    puzzles = SIGNATURES[verb]
    if not isinstance(puzzle, str):
        raise TypeError(f"the first argument names the puzzle: one of {', '.join(puzzles)}")
    if puzzle not in puzzles:
        raise ValueError(f"{puzzle!r} is not one of the puzzles {', '.join(puzzles)}{suggestion(puzzle, puzzles)}")
    return puzzles[puzzle]
