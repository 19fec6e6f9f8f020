"""Writes a C++ program that runs the snippets of some pages, and checks their tables.

Usage: extract_snippets.py OUTPUT PAGE...

Each block of C++ is the body of a function, with its #include lines moved to the top. A table
headed "NumPy | Eigen | frit" is computed in all three ways, on the variables of the block above.
"""

import re
import sys
from pathlib import Path

PART = re.compile(r"^```cpp\n(.*?)^```|^\| NumPy \| Eigen \| frit \|\n.*?\n(.*?)\n\n", re.S | re.M)


def comparisons(table, setting):
    names = re.findall(r"^Tensor (\w+) =", setting, re.M)
    variables = ", ".join(f'{{"{name}", {name}}}' for name in names)
    for row in table.splitlines():
        numpy, eigen, frit = (cell.strip(" `") for cell in row.strip("|").split("|"))
        yield f'require_same({frit}, interpreted(R"({numpy})", {{{variables}}}), R"({numpy})");'
        if eigen:
            yield f'require_same({frit}, from_any({eigen}), R"({eigen})");'


includes = set()
bodies = []
for page in map(Path, sys.argv[2:]):
    text = page.read_text()
    parts = list(PART.finditer(text))
    if not parts:
        sys.exit(f"{page} has no snippets")
    for part in parts:
        line = text.count("\n", 0, part.start()) + 2
        block, table = part.groups()
        if block:
            includes.update(re.findall(r"^#include <.*>", block, re.M))
            bodies.append(f'#line {line} "{page}"\n' + re.sub(r"(?m)^#include.*", "", block))
        else:
            bodies[-1] += "\n".join(comparisons(table, bodies[-1])) + "\n"

lines = ['#include "snippets.hpp"', *sorted(includes), "using namespace frit;", "int main() {"]
lines += [f"{{\n{body}}}" for body in bodies]
Path(sys.argv[1]).write_text("\n".join(lines) + "\n}\n")
