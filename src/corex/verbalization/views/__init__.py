"""A study as pictures and HTML, alike for the report, the web page, notebooks and figures."""
