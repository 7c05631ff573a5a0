"""A script: reads a pattern and paths as JSON, and prints what it finds in each path.

A regular expression can run for years and cannot be interrupted, so it gets a process of its own.
"""

import json
import re
import sys

if __name__ == "__main__":
    pattern, paths = json.load(sys.stdin)
    matches = map(re.compile(pattern).search, paths)
    json.dump([match and repr(match.groups() or match[0]) for match in matches], sys.stdout)
