"""Runs the frit command on a pseudo-terminal, as a person would."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
from pathlib import Path

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
PATIENCE = 120  # seconds; only a failing test waits so long
READING = "\x1b[?2004h"  # comes before each prompt
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
TIME_TAKEN = re.compile(r"(?m)^took .* s\n")  # on a busy machine, it may follow any entry


def plain(text: str) -> str:
    """What is left on the screen, if nothing but whole lines were overwritten."""
    lines = ESCAPE.sub("", text).split("\r\n")
    return "\n".join(line.rpartition("\r")[2] for line in lines)


class Terminal:
    def __init__(self, folder: Path, *arguments: str, stdout=None, **environment: str) -> None:
        self.keyboard, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.process = subprocess.Popen(
            [FRIT, *arguments],
            cwd=folder,
            env={"HOME": str(folder), "TERM": "xterm", **environment},
            stdin=device,
            stdout=stdout or device,
            stderr=device,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        self.unread = b""

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def press(self, keys: str) -> None:
        os.write(self.keyboard, keys.encode())

    def receive(self) -> bool:
        if not select.select([self.keyboard], [], [], PATIENCE)[0]:
            raise TimeoutError(f"nothing came after {self.unread[-500:]!r}")
        try:
            self.unread += os.read(self.keyboard, 1 << 16)
        except OSError:  # the command has ended
            return False
        return True

    def until(self, wanted: str) -> str:
        """All that is written before the wanted text."""
        while wanted.encode() not in self.unread:
            if not self.receive():
                raise EOFError(f"{wanted!r} is not in {self.unread[-500:]!r}")
        before, _, self.unread = self.unread.partition(wanted.encode())
        return before.decode()

    def until_end(self) -> str:
        while self.receive():
            pass
        self.process.wait(PATIENCE)
        return self.unread.decode()

    def until_prompt(self) -> str:
        """All that is written before it. Keys that are pressed from now on reach the editor."""
        before = self.until(READING)
        self.prompt = self.until(" ")
        return before

    def enter_raw(self, keys: str) -> str:
        """What follows the line, with its escapes, up to the next prompt."""
        self.press(keys + "\r")
        self.until("\x1b[?2004l")
        return self.until_prompt()

    def enter(self, keys: str) -> str:
        return TIME_TAKEN.sub("", plain(self.enter_raw(keys)))
