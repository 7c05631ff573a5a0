"""The templates of the sentences. Those of the relations are beside their tests."""

from dataclasses import dataclass

from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Sign


@dataclass(frozen=True)
class Language:
    """A clause is worded to follow "if" or "because"."""

    rule: str
    weighted_rule: str
    otherwise: str
    always: str
    leak: str
    rival: str
    last_item: str
    last_clause: str
    # By sign and negation: the clause's end for one concept, and for several.
    presence: dict[tuple[Sign, bool], tuple[str, str]]
    counting: str
    conditions: dict[tuple[Sign, bool], str]  # that are counted, by sign and absence
    verbs: tuple[str, str]  # for one condition, and for several
    enough: str
    too_few: str
    # What counted conditions are headed by: by whether they want absence, and whether they hold.
    findings: dict[tuple[bool, bool], str]
    predicate: tuple[str, str, str]  # of a domain theory, by its number of concepts
    negation: str
    no_region: str
    agreement: str
    disagreement: str
    chance: str
    holds: str
    nearest: str
    fails: str
    neighbour: str
    decimal_point: str


LANGUAGES = {
    "en": Language(
        rule="{target}, if {clauses}.",
        weighted_rule="{target}, with probability {weight}, if {clauses}.",
        otherwise="Otherwise: {}.",
        always="No rules, so always: {}.",
        leak="Where no rule holds: {target}, with probability {chance}.",
        rival="not {target}",
        last_item=" and ",
        last_clause=", and ",
        presence={
            (SIGN_ANY, False): ("is present", "are present"),
            (SIGN_POS, False): ("speaks for {}", "speak for {}"),
            (SIGN_NEG, False): ("speaks against {}", "speak against {}"),
            (SIGN_ANY, True): ("is absent", "are absent"),
            (SIGN_POS, True): ("does not speak for {}", "do not speak for {}"),
            (SIGN_NEG, True): ("does not speak against {}", "do not speak against {}"),
        },
        counting="at least {count} of these {size} conditions {verb} ({conditions})",
        conditions={
            (SIGN_ANY, False): "{concept} present",
            (SIGN_POS, False): "{concept} for {target}",
            (SIGN_NEG, False): "{concept} against {target}",
            (SIGN_ANY, True): "{concept} absent",
            (SIGN_POS, True): "{concept} not for {target}",
            (SIGN_NEG, True): "{concept} not against {target}",
        },
        verbs=("holds", "hold"),
        enough="{number} of its {size} conditions {verb} ({conditions}), and it needs {count}",
        too_few="it needs {number} more of these conditions ({conditions})",
        findings={
            (False, True): "found: {}",
            (True, True): "absent, as wanted: {}",
            (False, False): "missing: {}",
            (True, False): "found, but unwanted: {}",
        },
        predicate=("{name} holds", "{name} holds for {a}", "{name} holds for {a} and {b}"),
        negation="it is not true that {}",
        no_region="{} has no region",
        agreement="The model says {model}, and so do the rules.",
        disagreement="The model says {model}, but the rules say {rules}.",
        chance="They give {target} a probability of {chance}.",
        holds="Rule {number} holds, because {clauses}.",
        nearest="The nearest rule is rule {number}: {rule}",
        fails="It fails, because {clauses}.",
        neighbour="The most similar image for which the rules say {side} is {path}.",
        decimal_point=".",
    ),
    "de": Language(
        rule="{target}, wenn {clauses}.",
        weighted_rule="{target}, mit Wahrscheinlichkeit {weight}, wenn {clauses}.",
        otherwise="Sonst: {}.",
        always="Keine Regeln, also immer: {}.",
        leak="Wo keine Regel greift: {target}, mit Wahrscheinlichkeit {chance}.",
        rival="nicht {target}",
        last_item=" und ",
        last_clause=" und ",
        presence={
            (SIGN_ANY, False): ("vorhanden ist", "vorhanden sind"),
            (SIGN_POS, False): ("für {} spricht", "für {} sprechen"),
            (SIGN_NEG, False): ("gegen {} spricht", "gegen {} sprechen"),
            (SIGN_ANY, True): ("fehlt", "fehlen"),
            (SIGN_POS, True): ("nicht für {} spricht", "nicht für {} sprechen"),
            (SIGN_NEG, True): ("nicht gegen {} spricht", "nicht gegen {} sprechen"),
        },
        counting="mindestens {count} dieser {size} Bedingungen {verb} ({conditions})",
        conditions={
            (SIGN_ANY, False): "{concept} vorhanden",
            (SIGN_POS, False): "{concept} für {target}",
            (SIGN_NEG, False): "{concept} gegen {target}",
            (SIGN_ANY, True): "{concept} fehlt",
            (SIGN_POS, True): "{concept} nicht für {target}",
            (SIGN_NEG, True): "{concept} nicht gegen {target}",
        },
        verbs=("gilt", "gelten"),
        enough="{number} ihrer {size} Bedingungen {verb} ({conditions}) und sie {count} braucht",
        too_few="sie noch {number} dieser Bedingungen braucht ({conditions})",
        findings={
            (False, True): "gefunden: {}",
            (True, True): "fehlt, wie verlangt: {}",
            (False, False): "fehlt: {}",
            (True, False): "gefunden, aber unerwünscht: {}",
        },
        predicate=("{name} gilt", "{name} für {a} gilt", "{name} für {a} und {b} gilt"),
        negation="nicht zutrifft, dass {}",
        no_region="{} keinen Bereich hat",
        agreement="Das Modell sagt {model}, und die Regeln ebenso.",
        disagreement="Das Modell sagt {model}, aber die Regeln sagen {rules}.",
        chance="Sie geben {target} eine Wahrscheinlichkeit von {chance}.",
        holds="Regel {number} greift, weil {clauses}.",
        nearest="Am nächsten kommt Regel {number}: {rule}",
        fails="Sie greift nicht, weil {clauses}.",
        neighbour="Das ähnlichste Bild, für das die Regeln {side} sagen, ist {path}.",
        decimal_point=",",
    ),
}
