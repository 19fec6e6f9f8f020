"""A shared library exports all of frit's API that its objects define, and nothing else.

Usage: test_exports.py LIBRARY OBJECT...
"""

import re
import subprocess
import sys
from pathlib import Path

HEADERS = Path(__file__).parents[2].glob("*/frit/*.hpp")
PUBLIC_WORDS = {word for header in HEADERS for word in re.findall(r"\w+", header.read_text())}
# A class, an operator or a function that stands directly in a public namespace.
DECLARATION = re.compile(r"frit::(?:bench::detail::|bench::|random::)?([A-Z]\w*|operator|\w+[(<])")
# What templates in the public headers call, and their own helpers.
HOOK = re.compile(
    r"frit::engine::(Traces::|Blocks::|LaneLayout::|results_of_|require_results|unpack<)"
)
# What comes before the name of a type's table or of a template, and what tags a name.
DECORATION = re.compile(r"^([a-z ]+ for|void|auto|frit::[A-Z]\w*) (?=frit::)|\[abi:\w+\]")


def symbols(*arguments):
    """The kind and the qualified name of each."""
    listing = subprocess.check_output(["nm", "--defined-only", "--demangle", *arguments], text=True)
    for kind, name in re.findall(r"^[0-9a-f]+ (\w) (.*)", listing, re.M):
        yield kind, DECORATION.sub("", name)


def is_api(name):
    declared = DECLARATION.match(name)
    return declared[1].rstrip("(<") in PUBLIC_WORDS if declared else bool(HOOK.match(name))


library, *built = sys.argv[1:]
objects = [path for path in built if path.endswith(".o")]  # and not precompiled headers
exported = {name for _, name in symbols("--dynamic", library)}
wanted = {name for kind, name in symbols(*objects) if kind == "T" and is_api(name)}
faults = [f"it exports {name}" for name in exported if not is_api(name)]
faults += [f"it hides {name}" for name in wanted - exported]
if not wanted:
    faults.append("the objects define no API")
sys.exit("\n".join(sorted(faults)) or 0)
