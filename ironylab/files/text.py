"""Text and YAML files, in whatever encoding they were saved."""

import json
import re
from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any

import chardet
import yaml

from ironylab.errors import StudyError, note

LARGEST = 100 << 20  # bytes in one file; 3,000 people in the long format take about 20 MB
# Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes.
FORMULA = r"'*[=+\-@\t\r]"
APOSTROPHE = f"^'(?={FORMULA})"
WORD = re.compile(r"[A-Za-z\x80-\U0010ffff]+")  # a misread letter may be any sign

_encoding = ""


def use_encoding(name: str) -> ExitStack:
    """From now on, read text that is not Unicode in this encoding; "" is to guess.

    In a `with` statement, the choice lasts for the block.
    """
    global _encoding
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise StudyError(
            f"'{name}' is not a known encoding; examples are cp1252, cp1250, gbk and big5."
        ) from None
    undo = ExitStack()
    undo.callback(use_encoding, _encoding)
    _encoding = name
    return undo


def is_litter(name: str) -> bool:
    """Hidden files, and those that Excel and macOS leave behind."""
    return name.startswith((".", "~$", "__"))


def refuse_oversize(path: Path) -> None:
    if path.is_file() and path.stat().st_size > LARGEST:
        raise StudyError(f"{path.name} is over the limit of {LARGEST >> 20} MB a file; split it.")


def read_bytes(path: Path) -> bytes:
    try:
        refuse_oversize(path)
        return path.read_bytes()
    except OSError as error:
        raise StudyError(f"Cannot read {path}: {str(error.strerror).lower()}.") from None


def read_text(path: Path) -> str:
    """The file's text with Unix line ends. An encoding other than Unicode is noted."""
    text, encoding = decode(read_bytes(path), path.name)
    if encoding:
        note(encoding_note(path.name, encoding, text))
    return text


def encoding_note(files: str, encoding: str, text: str) -> str:
    """It quotes the commonest word that depends on the encoding, so that a wrong one shows."""
    advice = "as asked" if _encoding else "a guess; if letters look wrong, give --encoding"
    said = f"Not Unicode, so read as {encoding} ({advice}): {files}."
    words = Counter(word for word in WORD.findall(text) if not word.isascii())
    if not words:
        return said
    return f"{said} One word reads '{words.most_common(1)[0][0][:20]}'."


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, and its encoding unless that is Unicode."""
    try:
        text, encoding = data.decode(json.detect_encoding(data)), ""  # UTF-8, 16 or 32
    except UnicodeDecodeError:
        encoding = _encoding or chardet.detect(data)["encoding"] or "UTF-8"
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            text = "\0"
    if "\0" in text:
        raise StudyError(
            f"{name} is not text in {encoding or 'Unicode'}; save it as UTF-8, or give --encoding."
        )
    return re.sub(r"\r\n?", "\n", text).lstrip("\ufeff"), encoding


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which would overwrite the first, and leaves names as they are typed.

    YAML would make 010 into 8, 3:1 into 181, and no into False. Only true and false are truths
    here: where a truth is wanted, pydantic makes one of yes or no.
    """

    text_fields: Collection[str] = ()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value:
            name = str(key.value)
            if name in seen:
                problem = f"'{name}' appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
            if not re.fullmatch(r"0|-?[1-9][0-9]*", name):
                _keep_as_text(key)
            if name in self.text_fields:
                _keep_as_text(value)
            if name == "settings":  # a model's go to its provider with no schema between
                self.constructed_objects[value] = yaml.safe_load(yaml.serialize(value))
        return super().construct_mapping(node, deep)

    def truth(self, node: yaml.ScalarNode) -> bool | str:
        word = node.value.lower()
        return word == "true" if word in ("true", "false") else node.value


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.truth)


def _parts(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return list(chain(*node.value))
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _keep_as_text(node: yaml.Node) -> None:
    if isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":merge"):
        node.tag = _Loader.DEFAULT_SCALAR_TAG
    for part in _parts(node):
        _keep_as_text(part)


def _size(node: yaml.Node, known: dict[int, float]) -> float:
    """Roughly the bytes that a node takes once every alias in it is written out."""
    if id(node) not in known:
        known[id(node)] = inf  # for a node that holds itself
        known[id(node)] = 100 + len(node.value) + sum(_size(part, known) for part in _parts(node))
    return known[id(node)]


def read_yaml(path: Path, text_fields: Collection[str] = ()) -> Any:
    """Whatever stands under one of the keys `text_fields` is text, however it looks."""
    try:
        loader = _Loader(read_text(path))
        loader.text_fields = text_fields
        node = loader.get_single_node()
        if node is None:
            return None
        if _size(node, {}) > LARGEST:
            raise StudyError(
                f"{path.name} is over the limit of {LARGEST >> 20} MB once its aliases "
                "(*name) are written out."
            )
        return loader.construct_document(node)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise StudyError(f"{path.name}{line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise StudyError(f"{path.name} is not valid YAML: {error}") from None
