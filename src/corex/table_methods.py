"""The extractors by name. A function takes a `Task` and its own options, and gives `Clause`s."""

# As texts, since `corex --help` lists the names and must not import the functions.
EXTRACTORS = {
    "native": "corex.tabular.extractors.native:extract",
    "c45-pane": "corex.tabular.extractors.pane:extract",
    "refne": "corex.tabular.extractors.refne:extract",
    "trepan": "corex.tabular.extractors.trepan:extract",
    "rxren": "corex.tabular.extractors.ranges:rxren",
    "rxncm": "corex.tabular.extractors.ranges:rxncm",
}
