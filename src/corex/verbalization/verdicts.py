"""A verification in words. It reads the document that result.json holds."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

Document = dict[str, Any]
LISTED = 6
# By a relation's verdict, and whether the learner's and the final rules name it.
_FATES = {
    ("incidental", True, False): "Incidental, and so taken out of the rules",
    ("incidental", True, True): "Incidental, but needed by its rule or the constraints",
    ("unclear", True, True): "In the rules, but not shown to be a cause",
    ("confirmed", False, True): "Confirmed on edited images, and added to the rules",
    ("confirmed", False, False): "Confirmed too, but implied, forbidden or too costly to state",
}


def claim(check: Document) -> str:
    """As a constraint would be written."""
    concepts = ", ".join(check["concepts"])
    text = concepts if len(check["concepts"]) == 1 else f"{check['relation']}({concepts})"
    return f"not {text}" if check["negated"] else text


def effect(check: Document) -> str:
    if not check["interval"]:
        return ""
    low, high = check["interval"]
    return f"{check['effect']:+z.2f} ({low:+z.2f} to {high:+z.2f})"


def remark(check: Document) -> str:
    changes = {
        (True, False): "Taken out of the rules.",
        (False, True): "Added to the rules.",
        (False, False): "In no rule, but it nearly always holds where one does.",
    }
    return " ".join(filter(None, [check["note"], changes.get((check["learned"], check["stated"]))]))


def tally(verification: Document) -> str:
    """Of what the final rules name."""
    parts = []
    for kind in ("concepts", "relations"):
        counts = Counter(own["verdict"] for own in verification[kind] if own["stated"])
        if counts:
            parts.append(f"{kind} {', '.join(f'{n} {word}' for word, n in sorted(counts.items()))}")
    return f"Tested on edited images: {'; '.join(parts)}." if parts else ""


def suspects(shortcut: Document) -> str:
    concepts = shortcut["concepts"]
    more = f" and {len(concepts) - LISTED} more" * (len(concepts) > LISTED)
    return ", ".join(concepts[:LISTED]) + more


def shortcut_notes(verification: Document) -> Iterator[str]:
    for own in verification["shortcuts"]:
        yield (
            f"Shortcut: {suspects(own)}, in about {own['images']} fit images such as "
            f"{own['examples'][0]}. {own['reason']} `corex repair` takes it out."
        )


def verification_notes(verification: Document) -> Iterator[str]:
    relations = verification["relations"]
    for (verdict, learned, stated), words in _FATES.items():
        fate = {"verdict": verdict, "learned": learned, "stated": stated}
        if claims := [claim(own) for own in relations if fate.items() <= own.items()]:
            yield f"{words}: {', '.join(claims)}."
    yield from verification["notes"]
