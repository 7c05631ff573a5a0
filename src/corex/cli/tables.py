"""The answers of the auditing commands, as lines for a terminal."""

from collections.abc import Iterator, Sequence

from corex.verbalization.verdicts import Document, claim, effect, remark, suspects

LISTED = 10
_MASKINGS = {
    "unmasked": "Nothing",
    "irrelevant": "Irrelevant concepts",
    "rule_and_irrelevant": "Those and the rules'",
    "random_control": "Those and random ones",
}
_KINDS = {
    "with": "With the artefact",
    "without": "Without it",
    "erased": "With it erased",
    "added": "With it added",
}


def ablation(study: Document) -> Iterator[str]:
    confusion, concepts, control = study["confusion"], study["concepts"], study["control"]
    yield _counts(confusion, "true_positives true_negatives false_positives false_negatives")
    yield "Concepts: " + _counts(concepts, "rule background irrelevant")
    yield ""
    yield f"{'Masked':<22} {'F1':>6} {'held out':>9} {'margin shift':>13}"
    for key, label in _MASKINGS.items():
        f1, shift = study["f1"][key], study["margin_shift"][key]
        held_out = f"{study['held_out_f1'][key]:.3f}" if "held_out_f1" in study else "none"
        yield f"{label:<22} {f1:6.3f} {held_out:>9} {shift:+z13.2f}"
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


def verification(found: Document) -> Iterator[str]:
    yield from (f"{number}. {rule['text']}" for number, rule in enumerate(found["rules"], 1))
    yield f"Held-out fidelity {found['fidelity']['held_out']:.3f}."
    yield ""
    checks = found["concepts"] + found["relations"]
    rows = [(claim(x), x["verdict"], effect(x), x["images"], remark(x)) for x in checks]
    if rows:
        yield from _aligned([("Tested", "Verdict", "Effect (95% interval)", "Images", ""), *rows])
        yield f"An effect is a share of the mean margin, which is {found['margin']:.2f}.\n"
    for own in found["shortcuts"]:
        yield f"Shortcut: {suspects(own)}. {own['reason']}"
        yield f"  Effect {effect(own)}. See {', '.join(own['examples'][:3])}."
    if not found["shortcuts"]:
        yield "No shortcut was found."
    yield from found["notes"]


def repair(result: Document) -> Iterator[str]:
    yield f"Masked: {', '.join(result['masked'])}."
    if result["head"]:
        yield f"A new {result['head']} head was fitted."
    labelled = all("accuracy" in own["after"] for own in result["comparisons"])
    key, title = ("accuracy", "Accuracy") if labelled else ("targets", "Says the target")
    rows = [
        (_KINDS[x["artefact"]], x["images"], f"{x['before'][key]:.3f}", f"{x['after'][key]:.3f}")
        for x in result["comparisons"]
    ]
    yield from _aligned([("Held-out images", "Count", f"{title} before", "after"), *rows])
    yield from result["notes"]


def inspection(found: Document) -> Iterator[str]:
    layers = [
        (x["name"], x["channels"], f"{x['height']}x{x['width']}", "the default" * x["default"])
        for x in found["layers"]
    ]
    rules = [(own["operation"], own["count"], own["rule"]) for own in found["operations"]]
    for head, rows in (
        (("Layer", "Concepts", "Map", ""), layers),
        (("Operation", "Calls", "Relevance rule"), rules),
    ):
        if rows:
            yield from (*_aligned([head, *rows]), "")
    for gap in found["gaps"]:
        places = ", ".join(gap["places"][:3]) + " and more" * (len(gap["places"]) > 3)
        where = f"{gap['operation']} in {places}. " if gap["operation"] else ""
        yield f"Gap: {where}{gap['reason']}"
    yield "With these gaps, the model cannot be explained." if found["gaps"] else "No gaps."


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
        if name := own.get("suggestion", {}).get("name"):
            yield f"  Model-suggested name: {name} (score {own['suggestion']['score']:.2f})"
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


def _aligned(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, map(str, row), widths, strict=True)).rstrip()


def _counts(counts: Document, kinds: str) -> str:
    return ", ".join(f"{counts[kind]} {kind.replace('_', ' ')}" for kind in kinds.split()) + "."


def _images(count: int) -> str:
    return f"{count} image{'s' * (count != 1)}"


def _spread(spread: Document, form: str) -> str:
    return f"{spread['low']:{form}} to {spread['high']:{form}} (SD {spread['deviation']:{form}})"
