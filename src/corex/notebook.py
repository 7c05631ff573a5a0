"""Views as a notebook shows them."""

import html
from dataclasses import dataclass

from corex.verbalization.views.rendering import stylesheet


@dataclass(frozen=True, repr=False)
class View:
    """One view of a run. As the last line of a cell, it shows itself."""

    name: str
    html: str  # a fragment with its pictures in it

    def __repr__(self) -> str:
        return f"<The view {self.name!r}: {len(self.html):,} characters of HTML>"

    def _repr_html_(self) -> str:
        return f'<style>{stylesheet()}</style><div style="max-width:70rem">{self.html}</div>'


def framed(report: str) -> str:
    """In a sandbox, since a run's folder may be anyone's, and a notebook can run commands."""
    # Without this base, a link within the report would load the notebook's own address.
    document = html.escape(report.replace("<head>", '<head><base href="about:srcdoc">', 1))
    style = "width:100%;height:44rem;border:1px solid #d5d9de;resize:vertical"
    return f'<iframe sandbox title="A CoReX report" style="{style}" srcdoc="{document}"></iframe>'
