"""The views as figures, drawn with matplotlib."""
