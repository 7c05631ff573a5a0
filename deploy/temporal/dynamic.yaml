# Temporal's dynamic settings. Its image has no such file, and the server needs one.
limit.maxIDLength:
  - value: 255  # the width of PostgreSQL's columns
