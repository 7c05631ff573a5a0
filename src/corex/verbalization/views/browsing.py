"""Choosing some of a study's images, a page at a time."""

import re
from dataclasses import dataclass

import numpy as np

from corex.errors import InputError
from corex.v1.verbalization_pb2 import View
from corex.verbalization.casebook import Casebook
from corex.verbalization.clusters import clusters

PAGE = 24


@dataclass(frozen=True)
class Selection:
    examples: list[int]  # of the page
    count: int
    page: int
    pages: int


def select(book: Casebook, view: View) -> Selection:
    """By path, or by the relevance of the view's concept."""
    among, order = _only(book, view.only), np.arange(len(book.examples.path))
    if text := view.search.casefold():
        among = among & [text in path.casefold() for path in book.examples.path]
    if view.concept:
        strength = abs(book.relevance(view.concept))
        among, order = among & (strength > 0), np.argsort(-strength, kind="stable")
    found = order[among[order]]
    pages = max(-(-len(found) // PAGE), 1)
    page = min(view.page, pages - 1)
    return Selection(found[page * PAGE :][:PAGE].tolist(), len(found), page, pages)


def _only(book: Casebook, only: str) -> np.ndarray:
    decided = book.examples.decided
    kinds = {
        "": np.ones_like(decided),
        "target": decided,
        "contrast": ~decided,
        "disagreements": decided != book.outcomes.explained,
        "held_out": book.examples.held_out,
    }
    if only in kinds:
        return kinds[only]
    if match := re.fullmatch("(rule|cluster)-([1-9][0-9]{0,5})", only):
        index = int(match[2]) - 1
        if match[1] == "rule" and index < len(book.theory.rules):
            return book.outcomes.fired[:, index]
        if match[1] == "cluster" and index < len(groups := clusters(book)):
            return groups[index].members
    raise InputError(
        f"{only[:50]!r} picks no images of this run. Give one of {', '.join(filter(None, kinds))}, "
        "or rule-N or cluster-N with a number from 1."
    )
