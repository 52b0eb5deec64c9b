"""Lists, compiles and applies the edits that might mend a file. As part of the parser, it never runs the source."""

from __future__ import annotations

from marshal import dumps

import slips
import syntax
from instrument import StepCounter
from mutants import File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_EDITS = 20_000
MAX_REPLY_BYTES = 2 << 20
_BOM = b"\xef\xbb\xbf"
_INVALID = (SyntaxError, ValueError, RecursionError)
_latest: dict[tuple[str, str], File] = {}


def _file(request: dict[str, Any]) -> File:
    key = request["file"], request["text"]
    if key not in _latest:
        _latest.clear()
        _latest[key] = File(*key, request["sites"], StepCounter)
    return _latest[key]


def list_repairs(request: dict[str, Any]) -> list[Any]:
    """Returns the edits as `slips.edits` yields them, but the commonest first and with rarity in tenths."""
    try:
        file = _file(request)
        found = sorted(slips.edits(file.text, file.statements, request["lines"]), key=lambda edit: edit[1])
    except _INVALID:
        return []
    listed: dict[tuple[int, int, bytes], Any] = {}
    room = MAX_REPLY_BYTES
    for kind, rarity, suspect, index, start, end, replacement in found:
        if file.text.data[start:end] != replacement and (start, end, replacement) not in listed:
            listed[start, end, replacement] = kind, round(10 * rarity), suspect, index, start, end, replacement
            if (room := room - 80 - len(replacement)) < 0 or len(listed) == MAX_EDITS:
                break
    return list(listed.values())


def compile_repairs(request: dict[str, Any]) -> list[Any]:
    compiled: list[Any] = []
    room = MAX_REPLY_BYTES
    for edit in request["edits"]:
        try:
            file = _file(request)
            code, sites = file.mutant(*edit) if edit else (dumps(file.pieces), file.sites)
        except _INVALID:
            compiled.append({})
            continue
        if (room := room - len(code)) < 0:
            break
        compiled.append({"code": code, "sites": sites})
    return compiled


def _encoding(source: bytes) -> str:
    from tokenize import detect_encoding

    lines = iter(source.splitlines(keepends=True))
    return detect_encoding(lambda: next(lines, b""))[0].removesuffix("-sig")


def _rewritten(source: bytes, old: str, new: str) -> bytes | None:
    """Keeps the bytes of each line that stays. A line that changes keeps its encoding and its end."""
    from difflib import SequenceMatcher

    encoding, raw = _encoding(source), source.removeprefix(_BOM).splitlines(keepends=True)
    bodies = [line.rstrip(b"\r\n") for line in raw] + [b""]
    ends = [line[len(body) :] for line, body in zip(raw, bodies, strict=False)] + [b""]
    before, after = old.split("\n"), new.split("\n")
    lines: list[tuple[bytes, bytes]] = []
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            lines += zip(bodies[start:stop], ends[start:stop], strict=True)
        elif [line.encode(encoding) for line in before[start:stop]] != bodies[start:stop]:
            return None
        else:
            lines += [
                (line.encode(encoding), ends[max(min(start + i, stop - 1), 0)])
                for i, line in enumerate(after[new_start:new_stop])
            ]
    ended = [body + (end or ends[0] or b"\n") for body, end in lines[:-1]]
    return (_BOM if source.startswith(_BOM) else b"") + b"".join(ended) + lines[-1][0]


def apply_repair(request: dict[str, Any]) -> list[Any]:
    """Returns the file's new bytes and text, or nothing."""
    _, start, end, replacement = request["edit"]
    try:
        data = request["text"].encode()
        text = (data[:start] + replacement + data[end:]).decode()
        source = _rewritten(request["source"], request["text"], text)
        return [source, text] if source and syntax.decode(source) == text else []
    except (*_INVALID, LookupError):
        return []


OPERATIONS = {"list_repairs": list_repairs, "compile_repairs": compile_repairs, "apply_repair": apply_repair}
