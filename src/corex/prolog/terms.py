"""Text as Prolog terms."""

import re

PLAIN_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")


def quoted(text: str) -> str:
    """An atom in ASCII, so that it reads the same under any locale, and in ProbLog."""
    return "'" + "".join(map(_escaped, text)) + "'"


def atom(text: str) -> str:
    return text if PLAIN_ATOM.fullmatch(text) else quoted(text)


def concept_term(name: str, sign: str) -> str:
    return f"concept({atom(name)}, {sign})"


def _escaped(character: str) -> str:
    if " " <= character <= "~" and character not in "'\\":
        return character
    return f"\\u{ord(character):04x}" if character <= "\uffff" else f"\\U{ord(character):08x}"
