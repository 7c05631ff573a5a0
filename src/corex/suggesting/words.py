"""The words that a suggested name is chosen from."""

import os
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from corex.errors import InputError, LimitError
from corex.names import checked_name
from corex.paths import PathLike, read_file

MAX_WORDS = 1000
MAX_BYTES = 2**20


def built_in_words() -> list[str]:
    return files("corex.suggesting").joinpath("words.txt").read_text("utf-8").splitlines()


def words_of(given: PathLike | Iterable[str] | None) -> list[str]:
    """From a library call. An empty result stands for the built-in list."""
    if isinstance(given, str | os.PathLike):
        return read_words(given)
    words = [] if given is None else checked_words(given)
    if given is not None and not words:
        raise InputError("The word list is empty. Give some words, or leave it out.")
    return words


def read_words(file: PathLike) -> list[str]:
    """One word or phrase per line."""
    if Path(file).is_file() and Path(file).stat().st_size > MAX_BYTES:
        raise LimitError(
            f"A word list has at most {MAX_BYTES:,} bytes. Give a list of words alone."
        )
    try:
        text = read_file(file).decode("utf-8-sig")
    except UnicodeError as error:
        raise InputError(
            f"{file} is not UTF-8 text. Save it as UTF-8, with one word or phrase per line."
        ) from error
    if not (words := checked_words(text.splitlines())):
        raise InputError(f"{file} has no words. Write one word or phrase per line.")
    return words


def checked_words(words: Iterable[str]) -> list[str]:
    """Without blanks and repeats. Of spellings that differ only in case, the first counts."""
    distinct: dict[str, str] = {}
    for given in dict.fromkeys(words):
        if word := checked_name(given, f"The word {given.strip()[:30]!r}"):
            distinct.setdefault(word.casefold(), word)
        if len(distinct) > MAX_WORDS:
            raise LimitError(f"A word list has at most {MAX_WORDS:,} words. Give fewer.")
    return list(distinct.values())
