"""The answers of the auditing commands, as lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

Document = dict[str, Any]
LISTED = 10
_MASKINGS = {
    "unmasked": "Nothing",
    "irrelevant": "Irrelevant concepts",
    "rule_and_irrelevant": "Those and the rules'",
    "random_control": "Those and random ones",
}


def ablation(study: Document) -> Iterator[str]:
    confusion, concepts, control = study["confusion"], study["concepts"], study["control"]
    yield _counts(confusion, "true_positives true_negatives false_positives false_negatives")
    yield "Concepts: " + _counts(concepts, "rule background irrelevant")
    yield ""
    yield f"{'Masked':<22} {'F1':>6} {'held out':>9} {'margin shift':>13}"
    for key, label in _MASKINGS.items():
        f1, held_out, shift = (study[name][key] for name in ("f1", "held_out_f1", "margin_shift"))
        yield f"{label:<22} {f1:6.3f} {held_out:9.3f} {shift:+z13.2f}"
    yield ""
    yield (
        f"The control is the mean of {control['draws']} draws of {control['concepts']} from the "
        f"background: F1 {_spread(control['f1'], '.3f')}, "
        f"shift {_spread(control['margin_shift'], '.2f')}."
    )
    yield (
        f"{control['as_harmful']} of them shift the margin as far down as the rules' concepts do. "
        f"Unmasked, its mean size is {study['margin']:.2f}."
    )
    yield from study["notes"]


def proof(found: Document | None) -> Iterator[str]:
    if found is not None:
        yield f"\nSWI-Prolog {'proves' if found['proved'] else 'cannot prove'} the target."
        for step in found["steps"]:
            yield f"{'  ' * step['depth']}{'true ' if step['holds'] else 'false'} {step['goal']}"


def clusters(result: Document) -> Iterator[str]:
    for cluster in result["clusters"]:
        rules = ", ".join(str(number + 1) for number in cluster["rules"])
        yield (
            f"{f'Rule {rules}' if rules else 'No rule'}: {_images(cluster['size'])}"
            f"{' (rare)' * cluster['rare']}; "
            f"the model says {result['target']} on {cluster['targets']}."
        )
        yield f"  Typical: {', '.join(cluster['prototypes'])}"
        if cluster["outliers"]:
            yield f"  Outliers: {', '.join(cluster['outliers'])}"
    if uncovered := result["uncovered"]:
        more = f" and {len(uncovered) - LISTED} more" * (len(uncovered) > LISTED)
        paths = ", ".join(uncovered[:LISTED])
        yield f"Uncovered, though the model says {result['target']}: {paths}{more}"


def concepts(portraits: Sequence[Document]) -> Iterator[str]:
    if not portraits:
        yield "The rules name no concept. Give some, such as c0."
    for own in portraits:
        against = own["negative"]
        label = f"{own['name']} ({own['concept']})" if own["name"] else own["concept"]
        yield f"{label}: for the target in {_images(own['positive'])}, against in {against}."
        if own["ranks"]:
            yield f"  Images per rank, from the first: {' '.join(map(str, own['ranks']))}"
        if own["references"]:
            yield f"  Most relevant in: {', '.join(image['path'] for image in own['references'])}"


def ratings(scores: Document) -> Iterator[str]:
    yield f"Raters: {scores['raters']}. Rankings: {scores['rankings']}. A higher rank is better."
    yield from (f"  {own['mean_rank']:.2f}  {own['kind']}" for own in scores["kinds"])
    if "alpha" in scores:
        yield f"Krippendorff's alpha (ordinal): {scores['alpha']:.3f}"
    else:
        yield "No image has two raters, so there is no agreement to measure."


def _counts(counts: Document, kinds: str) -> str:
    return ", ".join(f"{counts[kind]} {kind.replace('_', ' ')}" for kind in kinds.split()) + "."


def _images(count: int) -> str:
    return f"{count} image{'s' * (count != 1)}"


def _spread(spread: Document, form: str) -> str:
    return f"{spread['low']:{form}} to {spread['high']:{form}} (SD {spread['deviation']:{form}})"
