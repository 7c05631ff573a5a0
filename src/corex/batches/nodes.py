"""YAML whose values know their place. A scalar stays text until its key says what it must be.

So `no`, `010` and `1.10` are those very names, and `1e-3` is a number.
"""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from corex.errors import InputError, LimitError
from corex.paths import PathLike, read_file

MAX_BYTES = 2**18
MAX_VALUES = 50_000  # with each alias written out
MAX_DEPTH = 20  # PyYAML's time for each value grows with its depth
_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "seq", "map")}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_HARD_SPACE = "\N{NO-BREAK SPACE}"  # from a web page; YAML takes it for a letter
_USE_SPACES = "The file has a no-break space. Use plain spaces."


class PlacedError(InputError):
    """Its message has the file and the line."""


class _ShallowLoader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.depth == MAX_DEPTH:
            raise RecursionError
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


@dataclass(frozen=True)
class Value:
    node: yaml.Node
    file: Path
    key: str = "The file"  # that it stands under

    @classmethod
    def read(cls, path: PathLike) -> Value:
        file = Path(path)
        if file.is_file() and file.stat().st_size > MAX_BYTES:
            raise LimitError(f"{file} has more than {MAX_BYTES:,} bytes. Give a batch's YAML file.")
        content = read_file(file)
        try:
            node = yaml.compose(content, _ShallowLoader)
        except yaml.MarkedYAMLError as error:
            raise InputError(f"{file}, {_fault(error)}") from error
        except yaml.YAMLError as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{file} is no text in UTF-8 ({cause}). Save it as that.") from error
        except RecursionError as error:
            raise LimitError(
                f"{file} is nested too deeply. Give at most {MAX_DEPTH} levels."
            ) from error
        except (ValueError, OverflowError) as error:
            raise InputError(f"{file} has a wrong escape ({error}). Correct it.") from error
        if node is None:
            raise InputError(f"{file} is empty. Give it models, datasets and pairs.")
        cls(node, file)._check_all()
        return cls(node, file)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_null(self) -> bool:
        return self._is_plain("", "~", "null", "Null", "NULL")

    def error(self, message: str) -> InputError:
        return PlacedError(f"{self.file}, line {self.node.start_mark.line + 1}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to an error that has none."""
        try:
            yield
        except PlacedError:
            raise
        except InputError as error:
            raise self.error(str(error)) from error

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            hint = " If that is text, put it in quotes." * bool(self.node.flow_style)  # type: ignore[attr-defined]
            raise self._wrong_kind(f"one value.{hint}")
        if not (text := self.node.value.strip()):
            raise self.error(f"{self.key} has no value. Give one, or leave it out.")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
            raise self.error(
                f"{self.key} holds a control character. Put text with a \\ in single quotes."
            )
        return text

    def number(self) -> float:
        if not (_NUMBER.fullmatch(text := self.text()) and math.isfinite(float(text))):
            raise self.error(f"{self.key} is {text[:60]!r}. Give a number, such as 4 or 0.25.")
        return float(text)

    def whole(self) -> int:
        if not (number := self.number()).is_integer():
            raise self.error(f"{self.key} is {number:g}. Give a whole number.")
        return int(number)

    def items(self) -> list[Value]:
        """A single value counts as a list of one."""
        if not self.is_list:
            return [self]
        if not self.node.value:
            raise self.error(f"{self.key} is an empty list. Give it an entry, or leave it out.")
        return [Value(node, self.file, self.key) for node in self.node.value]

    def split(self, separator: str) -> list[Value]:
        """A list, or one text with this pattern between its parts."""
        if self.is_list:
            return self.items()
        mark, parts = self.node.start_mark, re.split(separator, self.text())
        return [Value(yaml.ScalarNode("", own, mark), self.file, self.key) for own in parts]

    def entries(self) -> dict[str, Value]:
        """Of a mapping, with what `<<` merges into it."""
        return {name: value for name, (_, value) in self._pairs().items()}

    def fields(self, known: Collection[str], spare: str | None = None) -> dict[str, Value]:
        """Dashes count as underscores. Keys that start with `spare` are passed over."""
        fields: dict[str, Value] = {}
        for written, (key, value) in self._pairs(dashes=True).items():
            if written in known:
                fields[written] = value
            elif not (spare and key.text().startswith(spare)):
                close = difflib.get_close_matches(written[:60], known, 1)
                hint = f"Did you mean {close[0]}?" if close else f"Give {', '.join(known)}."
                if not value.node.value and ":" in written:
                    hint = "Put a space after the colon."
                raise key.error(f"The key {key.text()[:60]!r} is unknown here. {hint}")
        return fields

    def _pairs(self, dashes: bool = False) -> dict[str, tuple[Value, Value]]:
        if self.is_null:
            return {}
        if not self.is_mapping:
            raise self._wrong_kind("keys with values, with a space after each colon.")
        own: dict[str, tuple[Value, Value]] = {}
        for key_node, node in self.node.value:
            key = Value(key_node, self.file, "A key")
            name = key.text().replace("-", "_") if dashes else key.text()
            if _HARD_SPACE in key_node.value and not key_node.style:
                raise key.error(_USE_SPACES)
            if name in own:
                raise key.error(f"The key {name[:60]!r} is given twice. Give it once.")
            own[name] = key, Value(node, self.file, f"`{key.text()[:60]}`")
        merged: dict[str, tuple[Value, Value]] = {}
        if "<<" in own and own["<<"][0]._is_plain("<<"):
            for source in reversed(own.pop("<<")[1].items()):
                merged |= source._pairs(dashes)
        return merged | own

    def _is_plain(self, *texts: str) -> bool:
        node = self.node
        return isinstance(node, yaml.ScalarNode) and not node.style and node.value in texts

    def _wrong_kind(self, wanted: str) -> InputError:
        found = "a list" if self.is_list else "a mapping" if self.is_mapping else "a single value"
        return self.error(f"{self.key} is {found}. Give {wanted}")

    def _check_all(self) -> None:
        """A few lines of aliases can stand for billions of values, or for endless ones."""
        waiting, count = [self.node], 1
        while waiting:
            own = Value(waiting.pop(), self.file)
            if own.node.tag not in _TAGS:
                raise own.error(f"The tag {own.node.tag[:60]!r} is not supported. Leave it out.")
            parts = own.node.value if own.is_list else []
            if own.is_mapping:
                parts = [node for pair in own.node.value for node in pair]
            if (count := count + len(parts)) > MAX_VALUES:
                raise own.error(
                    f"With its aliases written out, the file has more than {MAX_VALUES:,} values. "
                    "Use fewer aliases, and none inside its own anchor."
                )
            waiting += parts


def _fault(error: yaml.MarkedYAMLError) -> str:
    cause = ", ".join(filter(None, [error.context, error.problem]))[:200]
    hint = "Check its indentation, and put text with : or other signs in single quotes."
    if "'\\t'" in cause:
        cause, hint = "it has a tab", "Use spaces."
    mark = error.problem_mark
    if mark and _HARD_SPACE in (mark.buffer or ""):
        hint = _USE_SPACES
    line = mark.line + 1 if mark else 1
    return f"line {line}: This is no valid YAML ({cause}). {hint}"
