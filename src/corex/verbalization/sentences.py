"""English words. A rule's sentence is true of every image on which the rule fires."""

from collections.abc import Callable, Sequence

from corex.relations.definitions import PRESENCE, RELATIONS
from corex.v1.common_pb2 import Decision, Preprocessing
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Rule, Sign

# By sign and negation: the words for one concept, and for several.
_PRESENCE_WORDS = {
    (SIGN_ANY, False): ("is present", "are present"),
    (SIGN_POS, False): ("speaks for {}", "speak for {}"),
    (SIGN_NEG, False): ("speaks against {}", "speak against {}"),
    (SIGN_ANY, True): ("is absent", "are absent"),
    (SIGN_POS, True): ("does not speak for {}", "do not speak for {}"),
    (SIGN_NEG, True): ("does not speak against {}", "do not speak against {}"),
}


def sentence(
    rule: Rule, decision: Decision, show: Callable[[str], str] = str, text: type[str] = str
) -> str:
    """`show` writes a concept. With `Markup` as `text`, whatever is filled in is escaped."""

    def listed(items: Sequence[str], comma: str, last: str) -> str:
        return text(last).join(filter(None, [text(comma).join(items[:-1]), items[-1]]))

    clauses = []
    subjects: dict[tuple[Sign, bool], dict[str, str]] = {form: {} for form in _PRESENCE_WORDS}
    for literal in rule.literals:
        if literal.relation != PRESENCE:
            first, second = map(show, literal.concepts)
            clauses.append(text(RELATIONS[literal.relation].words).format(a=first, b=second))
        for concept, sign in zip(literal.concepts, literal.signs, strict=True):
            if literal.relation == PRESENCE or sign != SIGN_ANY:
                subjects[sign, literal.negated][concept] = show(concept)
    for form, concepts in subjects.items():
        if concepts:
            verb = text(_PRESENCE_WORDS[form][len(concepts) > 1]).format(decision.target.name)
            clauses.append(text(" ").join([listed([*concepts.values()], ", ", " and "), verb]))
    return text("{}, if {}.").format(decision.target.name, listed(clauses, ", ", ", and "))


def input_words(frame: Preprocessing) -> str:
    resizing = "squashed" if frame.squash else "resized"
    if not frame.squash or frame.crop_fraction < 1:
        share = f" {frame.crop_fraction:.1%}" if frame.crop_fraction < 0.9995 else ""
        resizing += f" and cropped to the centre{share}"
    mean, std = (",".join(f"{value:g}" for value in values) for values in (frame.mean, frame.std))
    return f"{frame.height}x{frame.width} pixels, {resizing}; mean {mean}; std {std}"
