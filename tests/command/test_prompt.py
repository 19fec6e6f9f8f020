"""The prompt, driven through a pseudo-terminal. The environment variable FRIT names the command."""

import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from terminal import FRIT, Terminal, plain

UP, LEFT, DELETE = "\x1b[A", "\x1b[D", "\x1b[3~"
CTRL_A, CTRL_C, CTRL_D, CTRL_R = "\x01", "\x03", "\x04", "\x12"
ENDLESS = "sum(sin(arange(1e13)))"


class PromptCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.terminal = self.start()

    def open(self, *arguments: str, **options) -> Terminal:
        terminal = Terminal(self.folder, *arguments, **options)
        self.addCleanup(terminal.close)
        return terminal

    def start(self, **options) -> Terminal:
        terminal = self.open(**options)
        terminal.until_prompt()
        return terminal

    def assert_answers(self, keys: str, answer: str) -> None:
        self.assertEqual(self.terminal.enter(keys), answer + "\n" if answer else "")


class Editing(PromptCase):
    def test_keys_move_and_delete(self) -> None:
        self.assert_answers(f"2 * 94{LEFT}{LEFT}{DELETE}{CTRL_A}1", "48")

    def test_text_is_utf8_in_any_locale(self) -> None:
        self.assert_answers("θ = 'Tromsø'; θ", "'Tromsø'")

    def test_history_is_kept_between_runs_and_searched(self) -> None:
        other = self.start()
        self.terminal.enter("111 + 1")
        other.enter("222 + 2")
        self.terminal.enter("333 + 3")
        self.terminal = self.start()
        self.assert_answers(UP + UP, "224")
        self.assert_answers(CTRL_R + "111", "112")
        self.assertEqual((self.folder / ".frit_history").stat().st_mode & 0o077, 0)

    def test_history_can_be_turned_off(self) -> None:
        self.start(FRIT_HISTORY="").enter("1")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_block_is_read_to_an_empty_line_and_recalled_whole(self) -> None:
        for line in "for i in [1,", "2]:", "\tprint(i)":
            self.assert_answers(line, "")
            self.assertEqual(self.terminal.prompt, "...")
        self.assert_answers("", "1\n2")
        self.assert_answers(UP, "")
        self.assert_answers("", "1\n2")

    def test_tab_completes_names_methods_keys_and_paths(self) -> None:
        (self.folder / "data").mkdir()
        self.terminal.enter("heights = arange(4); d = {'price': 7}; save('data/x1.npy', heights)")
        self.assert_answers("int(count_non\t(hei\t))", "3")
        self.assert_answers("heights.toli\t()", "[0, 1, 2, 3]")
        self.assert_answers("(heights + 1).toli\t()", "[1, 2, 3, 4]")
        self.assert_answers("np.lina\t.vec\t", "<function linalg.vector_norm>")
        self.assert_answers("d['p\t']", "7")
        self.terminal.enter("t = table(units=[8])")
        self.assert_answers("t['u\t'].item()", "8")
        self.assert_answers("f'{hei\t}'", "'[0 1 2 3]'")
        self.assert_answers("load('da\t\t').size", "4")

    def test_tab_lists_the_choices(self) -> None:
        self.terminal.press("nanarg\t\t")
        self.assertRegex(self.terminal.until(">>> nanargm"), "nanargmax +nanargmin")

    def test_ctrl_c_drops_what_is_being_typed(self) -> None:
        self.terminal.enter("x = 1")
        self.terminal.enter("if True:")
        self.terminal.press("  x = 2")
        self.terminal.until("x = 2")
        self.terminal.press(CTRL_C)
        self.terminal.until_prompt()
        self.assert_answers("x", "1")

    def test_ctrl_c_is_heard_however_soon_it_follows_a_key(self) -> None:
        for keys in ["y", CTRL_R + "y", "\t"] * 50:
            self.terminal.press(keys + CTRL_C)
            self.assertIn("^C", self.terminal.until_prompt())
        self.assert_answers("2", "2")

    def test_ways_to_leave(self) -> None:
        for keys in CTRL_D, "exit\r", "quit()\r":
            terminal = self.start()
            terminal.press(keys)
            terminal.until_end()
            self.assertEqual(terminal.process.returncode, 0)

    def test_only_results_go_to_standard_output(self) -> None:
        with open(self.folder / "output", "w") as output:
            terminal = self.start(stdout=output)
        terminal.enter("1 + 1")
        self.assertIn("error", terminal.enter("y"))
        self.assertEqual((self.folder / "output").read_text(), "2\n")


class Pasting(PromptCase):
    SCRIPT = """\
    import numpy as np

    def spread(x):
    \tlow = x.min()

    \t# the rest
    \treturn x.max() - low
    total = 0
    for i in range(3):
        if i:
            total += spread(np.arange(5) *
                            i)

        else:
            pass
    print(f"total {total:03d}")
"""
    TRANSCRIPT = """\
>>> x = np.array([[1, 2],
...               [3, 4]])
>>> x
array([[1, 2],
       ...
       [3, 4]])
>>> for row in x:
...     x[0, 0] += row[1]
...
>>> print("corner", x[0, 0])
corner 7
"""

    def paste(self, text: str, until: str, marked: bool = True) -> str:
        text = text.replace("\n", "\r")
        self.terminal.press(f"\x1b[200~{text}\x1b[201~" if marked else text)
        return plain(self.terminal.until(until))

    def test_an_indented_script_with_empty_lines(self) -> None:
        self.assertNotIn("error", self.paste(self.SCRIPT, "total 012"))

    def test_the_same_from_a_terminal_that_does_not_mark_pastes(self) -> None:
        self.assertNotIn("error", self.paste(self.SCRIPT, "total 012", marked=False))

    def test_a_transcript_runs_without_its_output(self) -> None:
        self.assertNotIn("error", self.paste(self.TRANSCRIPT, "corner 7"))

    def test_prompts_are_dropped_from_single_lines(self) -> None:
        for line in ">>> def f():", "...     return 5", "...":
            self.assert_answers(line, "")
        self.assert_answers("In [12]: f()", "5")

    def test_an_unfinished_line_waits(self) -> None:
        self.paste("x = 6\nx * 1", "x * 1")
        self.assert_answers("0", "60")

    def test_an_error_stops_the_paste(self) -> None:
        self.paste("x = 1\nnonsense\nx = 2\n", "the rest of the paste was not run")
        self.terminal.until_prompt()
        self.assert_answers("x", "1")


class Results(PromptCase):
    def test_arrays_show_their_shape_and_dtype(self) -> None:
        self.assert_answers("arange(3)", "array([0, 1, 2], shape=(3,), dtype=int64)")
        self.assert_answers("_.sum()", "np.int64(3)")
        self.assert_answers("None", "")
        self.assert_answers("print(_ + 1)", "4")

    def test_a_huge_array_is_shown_and_stays_lazy(self) -> None:
        self.assertIn("shape=(1000000000000,)", self.terminal.enter("x = arange(10**12) * 2; x"))
        self.terminal.enter("n = 5; y = ones((2, 3), float32) + 1; eval(y)")
        self.terminal.enter("t = table(a=[1, 2, 3], b=[4, 5, 6])")
        self.assert_answers(
            "who()",
            "name  type     shape             state\n"
            "n     int                        5\n"
            "t     table    (3, 2)\n"
            "x     int64    (1000000000000,)  lazy, 8 TB\n"
            "y     float32  (2, 3)            evaluated, 24 B",
        )

    def test_an_error_keeps_the_variables(self) -> None:
        self.terminal.enter("x = arange(3)")
        self.assertIn("out of range", self.terminal.enter("x[[0, 7]] = 5"))
        self.assertIn("out of memory", self.terminal.enter("eval(arange(10**14) + 1)"))
        self.assert_answers("print(x)", "[0 1 2]")

    def test_help_explain_timing_and_threads(self) -> None:
        self.assertRegex(self.terminal.enter("mean?"), r"(?s)^mean\(a, .*>>> mean\(.*2\.5")
        self.assertIn("1 kernel", self.terminal.enter("explain(exp(arange(9.0)) + 1)"))
        self.assertIn("median of", self.terminal.enter("%timeit sum(arange(9))  # short"))
        self.assert_answers("threads(1); threads()", "1")

    def test_pictures_fit_the_terminal(self) -> None:
        for call in "plot(sin(arange(1e6)))", "hist(arange(99))", "imshow(eye(3000)[:500])":
            widths = [len(line) for line in self.terminal.enter(call).splitlines()]
            self.assertTrue(70 < max(widths) <= 80 and len(widths) < 24, call)

    def test_an_image_goes_to_a_file(self) -> None:
        self.assert_answers("imshow([[1, 2], [nan, 6]], file='x.png')", "")
        self.assert_answers("load('x.png').tolist()", "[[0, 51], [0, 255]]")

    def test_colour_is_only_for_terminals_that_want_it(self) -> None:
        program = "plot([1, 2]); imshow(eye(2)); nonsense"
        self.assertRegex(self.terminal.enter_raw(program), r"(?s)\[38;5;.*▀.*\[1;31merror")
        self.assertNotRegex(self.start(NO_COLOR="1").enter_raw(program), r"\x1b\[[0-9;]*m")
        piped = subprocess.run([FRIT, "-e", program], capture_output=True, text=True)
        self.assertNotIn("\x1b", piped.stdout + piped.stderr)


class LongWork(PromptCase):
    def interrupt(self, line: str) -> None:
        self.terminal.press(line + "\r")
        self.terminal.until("computing")
        self.terminal.press(CTRL_C)
        # The terminal sends the signal first, so its echo may come before or after the answer.
        self.assertEqual(plain(self.terminal.until_prompt().replace("^C", "")), "interrupted\n")

    def test_ctrl_c_returns_with_every_variable_intact(self) -> None:
        self.terminal.enter("x = arange(1e6); eval(x); y = x * 2")
        self.interrupt(ENDLESS)
        self.interrupt("threads(1); x += sum(sin(x[:, None] * arange(1e6)), axis=1)")
        self.interrupt("y = [0 for i in range(10**15) if i < 0]")
        self.assert_answers("array_equal(x, arange(1e6)), array_equal(y, x * 2)", "(True, True)")

    def test_a_script_shows_progress_and_clears_it_for_output(self) -> None:
        terminal = self.open("-e", "i = 0\nwhile True:\n i += 1\n if i % 10**6 == 0: print('.')")
        terminal.until("computing  step")
        self.assertTrue(terminal.until(".\r\n").endswith("\r\x1b[K"))

    def test_a_kernel_shows_how_far_it_has_come(self) -> None:
        self.assertRegex(self.open("-e", ENDLESS).until("%"), r"^\rcomputing  \[ +\] +\d$")

    def test_short_work_shows_no_progress(self) -> None:
        start = time.monotonic()
        shown = self.open("-e", "sum(1 for i in range(9))").until_end()
        if time.monotonic() - start > 0.4:
            self.skipTest("on this busy machine, the work was not short")
        self.assertEqual(shown, "9\r\n")

    def test_no_progress_goes_to_a_pipe(self) -> None:
        with self.assertRaises(subprocess.TimeoutExpired) as waited:
            subprocess.run([FRIT, "-e", ENDLESS], capture_output=True, timeout=1)
        self.assertFalse(waited.exception.stderr)


if __name__ == "__main__":
    unittest.main()
