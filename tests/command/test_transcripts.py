"""Types the manual's transcripts at the prompt, and compares what comes back.

With --update, it rewrites their output instead. The environment variable FRIT names the command.
"""

import difflib
import re
import sys
import tempfile
from pathlib import Path

from terminal import Terminal

ROOT = Path(__file__).absolute().parents[2]
PAGES = ["guide.md", "prompt.md"]
TRANSCRIPT = re.compile(r"(?<=```pycon\n).*?(?=```)", re.DOTALL)


def replay(transcript: str, terminal: Terminal) -> str:
    shown = ""
    for line in transcript.splitlines():
        if line.partition(" ")[0] == terminal.prompt:
            shown += line + "\n" + terminal.enter(line[4:])
    return shown


def replay_page(text: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "examples").symlink_to(ROOT / "examples")
        terminal = Terminal(Path(name))
        try:
            terminal.until_prompt()
            return TRANSCRIPT.sub(lambda found: replay(found[0], terminal), text)
        finally:
            terminal.close()


def main() -> int:
    differences = []
    for page in (ROOT / "docs" / name for name in PAGES):
        written = page.read_text()
        assert TRANSCRIPT.search(written), f"{page.name} has no transcript"
        actual = replay_page(written)
        if "--update" in sys.argv:
            page.write_text(actual)
        else:
            lines = (text.splitlines(keepends=True) for text in (written, actual))
            differences += difflib.unified_diff(*lines, page.name, "the prompt")
    sys.stdout.writelines(differences)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
