"""The difference of two runs as plain text."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from corex.verbalization.verdicts import Document, suspects

IMAGES_LISTED = 10


def difference_lines(result: Document) -> Iterator[str]:
    for side in "ab":
        own, fidelity = result[side], result[side]["fidelity"]
        yield (
            f"{side.upper()}: {own['target']} against {own['contrast']}, by {own['model']}. "
            f"Held-out fidelity {fidelity['held_out']:.3f} ({fidelity['interval'][0]:.3f} to "
            f"{fidelity['interval'][1]:.3f}); majority {fidelity['majority']:.3f}."
        )
    yield from result["notes"]
    settings = (
        f"{name}: {_setting(own['a'])} in A, {_setting(own['b'])} in B"
        for name, own in result["settings"].items()
    )
    yield from _section("Settings that differ", settings)
    yield from _section("Rules", _sides(result["rules"]))
    yield from _section("Concepts in the rules", _concepts(result["concepts"]))
    yield from _section("Relations in the rules", _sides(result["relations"]))
    yield from _section("Changed verdicts", map(_verdict, result["verdicts"] or ()))
    if result["shortcuts"]:
        shortcuts = _sides(result["shortcuts"], lambda own: f"{suspects(own)}. {own['reason']}")
        yield from _section("Shortcuts", shortcuts)
    scored = (own for own in result["matches"] if own["score"] is not None)
    alone = (
        f"No partner: {', '.join(x)} of {k.upper()}" for k, x in result["unmatched"].items() if x
    )
    yield from _section("Matched concepts", [*map(_match, scored), *alone])
    yield from _section("Images", _images(result["images"]))


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []


def _setting(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else "none" if value is None else str(value)


def _sides(sides: Document, words: Callable[[Any], str] = str) -> Iterator[str]:
    for own in sides["both"]:
        first, second = words(own["a"]), words(own["b"])
        yield f"In both: {first}" + f"  (in B: {second})" * (first != second)
    for side in "ab":
        yield from (f"Only in {side.upper()}: {words(own)}" for own in sides[f"only_{side}"])


def _concepts(sides: Document) -> Iterator[str]:
    lists = {key: [", ".join(own)] if own else [] for key, own in sides.items() if key != "both"}
    return _sides(sides | lists)


def _verdict(pair: Document) -> str:
    return ", and ".join(f"{x['claim']} is {x['verdict']} in {k.upper()}" for k, x in pair.items())


def _match(own: Document) -> str:
    return (
        f"{own['a']} of A is {own['b']} of B: score {own['score']:.2f} "
        f"(profile {own['profile']:.2f}, overlap {own['overlap']:.2f})"
    )


def _images(images: Document) -> Iterator[str]:
    yield f"The runs share {images['shared']:,}."
    for who in ("models", "rules"):
        if (differing := images[f"{who}_differ"]) is None:
            continue
        yield f"The {who} decide differently on {len(differing):,}."
        for own in differing[:IMAGES_LISTED]:
            yield f"  {own['a']['path']}: {own['a']['says']} in A, {own['b']['says']} in B"
        if len(differing) > IMAGES_LISTED:
            yield f"  And {len(differing) - IMAGES_LISTED:,} more, which --json lists."
