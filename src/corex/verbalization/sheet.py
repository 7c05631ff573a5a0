"""The sheet of a human study: images, each with explanations of several kinds to rank."""

import csv
import io
import string
from collections.abc import Sequence

import numpy as np

from corex.errors import InputError
from corex.store import FORMAT, Store, digest
from corex.v1.verbalization_pb2 import Sheet, SheetKey, WriteSheetRequest, WriteSheetResponse
from corex.verbalization.casebook import Casebook
from corex.verbalization.result import Document
from corex.verbalization.views.illustrator import Illustrator
from corex.verbalization.views.palette import sought
from corex.verbalization.views.rendering import render

ITEMS, MAX_ITEMS = 8, 24
MAX_DESCRIPTIONS, MAX_DESCRIPTION_LENGTH = 4, 2000
KINDS = ("visual", "verbal", "combined")
LETTERS = string.ascii_uppercase
RATER, ITEM = "rater", "item"


def write_sheet(request: WriteSheetRequest, store: Store) -> WriteSheetResponse:
    book, options = Casebook(request.study, store), request.options
    descriptions = _descriptions(options.descriptions)
    count = options.items if options.HasField("items") else ITEMS
    if not 1 <= count <= MAX_ITEMS:
        raise InputError(f"--items is {count}. Give a whole number from 1 to {MAX_ITEMS}.")
    random = np.random.default_rng(options.seed)
    items = _items(book, count, random)
    for item in items:
        item["kinds"] = random.permutation([*KINDS, *descriptions]).tolist()

    key = SheetKey(format=FORMAT)
    for item in items:
        key.items.add(path=item["picture"].caption, kinds=item["kinds"])
    code = _code(key, [item["sentence"] for item in items], list(descriptions.values()))
    for number, (item, entry) in enumerate(zip(items, key.items, strict=True), 1):
        item["id"] = entry.id = f"{code}-{number}"
    page = render(
        "sheet.html", items=items, descriptions=descriptions, letters=LETTERS, wording=book.wording
    )
    return WriteSheetResponse(sheet=Sheet(page=page, form=_form(key), key=key))


def _descriptions(texts: Sequence[str]) -> dict[str, str]:
    if len(texts) > MAX_DESCRIPTIONS or not all(
        0 < len(text.strip()) <= MAX_DESCRIPTION_LENGTH for text in texts
    ):
        raise InputError(
            f"Give at most {MAX_DESCRIPTIONS} descriptions, each of 1 to "
            f"{MAX_DESCRIPTION_LENGTH:,} characters."
        )
    return {f"description {number}": text.strip() for number, text in enumerate(texts, 1)}


def _items(book: Casebook, count: int, random: np.random.Generator) -> list[Document]:
    """Images that the model and a rule with something to show take for the target."""
    illustrator, rules = Illustrator(book), book.theory.rules
    showing = book.outcomes.fired & np.array([bool(sought(rule)) for rule in rules], bool)
    usable = showing.any(1) & book.outcomes.explained & book.examples.decided
    if not usable.any():
        raise InputError(
            "No rule of this run names a concept that could be outlined in an image, so there is "
            "nothing to rate. Learn again with `--require has_a`."
        )
    items = []
    for example in book.best(usable, count, (), random.random(len(usable)), book.examples.held_out):
        rule = rules[showing[example].argmax()]
        items.append(
            {
                "picture": illustrator.rule_on(illustrator.exhibit(example), rule),
                "sentence": book.wording.sentence(rule),
                "coloured": illustrator.wording.sentence(rule),
            }
        )
    return items


def _code(key: SheetKey, *texts: list[str]) -> str:
    """Ties a form to its sheet. No spreadsheet takes consonants for a number or a date."""
    hashed = digest(key.SerializeToString(deterministic=True) + repr(texts).encode())
    return "".join("bcdfghjkmnpqrstv"[int(digit, 16)] for digit in hashed[:5])


def _form(key: SheetKey) -> str:
    """It holds no text of a user's, so none can become a formula."""
    stream, count = io.StringIO(), len(key.items[0].kinds)
    rows = (["", item.id, *[""] * count] for item in key.items)
    csv.writer(stream).writerows([[RATER, ITEM, *LETTERS[:count]], *rows])
    return stream.getvalue()
