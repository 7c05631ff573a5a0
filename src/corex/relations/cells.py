"""The relations on a table's cells, and their words."""

from corex.relations.counting import COUNTING
from corex.v1.theory_pb2 import Literal

IN_RANGE, ONE_OF, MISSING = "in_range", "one_of", "missing"


def cell_words(literal: Literal) -> str:
    column = literal.column
    if literal.relation == COUNTING:
        parts = "; ".join(map(cell_words, literal.parts))
        verb = "holds" if literal.count == 1 else "hold"
        return f"at least {literal.count} of these {len(literal.parts)} {verb} ({parts})"
    if literal.relation == MISSING:
        return f"{column} is {'not ' * literal.negated}missing"
    if literal.relation == ONE_OF:
        several = "none of " if literal.negated else "one of "
        values = ", ".join(f'"{own}"' for own in literal.values)
        words = f"{column} is {several if literal.values[1:] else 'not ' * literal.negated}{values}"
    else:
        above, up_to = (repr(own).removesuffix(".0") for own in (literal.above, literal.up_to))
        words = f"{column} <= {up_to}" if literal.HasField("up_to") else f"{column} > {above}"
        if literal.HasField("above") and literal.HasField("up_to"):
            words = f"{above} < {words}"
    return f"{words} or is missing" if literal.or_missing else words
