"""CSV as people save it, and as Python's csv module reads and writes it."""

import csv
import gzip
import unittest
import zipfile

import numpy as np
from folder import InFolder

CLEAN = "city,price,count\nOslo,1.5,3\nTromsø,nan,-4\nOslo,1250.25,5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "a byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("1250.25", '"1250,25"'),
    "thousands": CLEAN.replace("1250.25", '"1,250.25"'),
    "thousands and decimal commas": SEMICOLONS.replace("1250", "1.250"),
    "thousands with spaces": SEMICOLONS.replace("1250", "1\u00a0250"),
    "a typeset minus": CLEAN.replace("-", "\u2212"),
    "quotes": '"' + CLEAN[:-1].replace(",", '","').replace("\n", '"\n"') + '"\n',
    "spaces": CLEAN.replace(",", " , "),
    "a title": "Prices\n" + CLEAN,
    "a title with a comma": "Prices, 2024\nby city\n\n" + CLEAN,
    "a padded title": "Prices,,\nExported,2024-01-02,\n,,\n" + CLEAN,
    "a title and semicolons": "Prices, in kroner\n" + SEMICOLONS,
    "a line that names the delimiter": "sep=;\n" + SEMICOLONS,
    "comments": "# one, two, three\n# " + CLEAN + "# end\n",
    "comments without a space": "#one, two, three, four\n#five\n" + CLEAN + "#end\n",
    "many comments": "# one\n" * 300 + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns at the end": CLEAN.replace("\n", ",,\n"),
    "an empty cell": CLEAN.replace("nan", ""),
    "NA": CLEAN.replace("nan", "NA"),
}


class Tables(InFolder):
    def write(self, text: str | bytes) -> None:
        (self.folder / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)

    def resaved(self, text: str | bytes, options: str = "") -> str:
        self.write(text)
        return self.output(f"save('-', load('t.csv', {options}), format='csv')") + "\n"

    def test_each_form_gives_the_clean_result(self) -> None:
        for form, text in FORMS.items():
            with self.subTest(form):
                self.assertEqual(self.resaved(text), CLEAN)

    def test_what_is_ambiguous_names_the_line_and_the_fix(self) -> None:
        for text, cause, fix, result in (
            ('a\n"1,234"\n', "line 2 has '1,234', whose mark", "decimal='.'", "a\n1234\n"),
            ("a;b\n1;2\n3;1.234\n", "line 3 has '1.234'", "decimal=','", "a,b\n1,2\n3,1234\n"),
            ("a\n1,5\n2,5\n", "line 2 has two numbers, or one", "decimal=','", "a\n1.5\n2.5\n"),
            ("1x,2\n3,4\n", "line 1 could be a header", "header=False", "f0,f1\n1x,2\n3,4\n"),
            ("c,2020\nx,1\n", "line 1 could be a header", "header=True", "c,2020\nx,1\n"),
            ("a,b\n1,2,3\n4,5,6\n", "line 1 has 2 cells", "skiprows=1", "1,2,3\n4,5,6\n"),
            (b"a\n\xf8\n", "line 2 is not valid UTF-8", "encoding='cp1252'", "a\nø\n"),
            ("a,b\n1,2\n3,4\n5", "line 4 has 1 cell,", "max_rows=2", "a,b\n1,2\n3,4\n"),
            ("a,b,c\n1,2,3\n#4,5", "line 3 has 2 cells", "max_rows=1", "a,b,c\n1,2,3\n"),
            ('a,b\n1,2\n3,"4\n', "line 3: a quote is opened", "max_rows=1", "a,b\n1,2\n"),
        ):
            with self.subTest(cause):
                self.write(text)
                self.assert_refused(cause, "load('t.csv')")
                self.assertEqual(self.resaved(text, fix), result)

    def test_no_row_of_data_is_taken_for_a_title(self) -> None:
        for text, result in (
            ("a,b,c\nx,,\ny,1,2\n", "a,b,c\nx,nan,nan\ny,1.0,2.0\n"),
            ("a,b,\n1,2,x\n", "a,b,f2\n1,2,x\n"),
            ("a,b,\nx,y,\nz,w,v\n", 'a,b,f2\nx,y,""\nz,w,v\n'),
            ("a,b\n\nx,y\n\nz,w\n", "a,b\nx,y\nz,w\n"),
            ("a\n\nx\ny\n", "a\nx\ny\n"),
            ("1,\n2,3\n", "1.0,nan\n2.0,3.0\n"),
            ("2024-01-01,1\n2024-01-02,2\n", "f0,f1\n2024-01-01,1\n2024-01-02,2\n"),
            (",a,a\n0,1,2\n", "f0,a,a_1\n0,1,2\n"),
            (",0,1\n0,5,6\n1,7,8\n", "f0,0,1\n0,5,6\n1,7,8\n"),
            ("a,b\n", "a,b\n"),
            ("#,a\nx,y\nz,w\n", '"#",a\nx,y\nz,w\n'),
            ("#f00;1.5\n#0f0;2.5\n", 'f0,f1\n"#f00",1.5\n"#0f0",2.5\n'),
            ("#a title\n#a b\n1 2\n# the end at last\n", '"#a",b\n1,2\n'),
            ("#a\n#b\n#c\n", '"#a"\n"#b"\n"#c"\n'),
        ):
            with self.subTest(text):
                self.assertEqual(self.resaved(text), result)

    def test_pythons_names_for_encodings_are_known(self) -> None:
        for name in "utf-8", "utf-8-sig", "latin-1", "utf-16-le", "utf-16-be", "windows-1252":
            self.assertEqual(self.resaved(CLEAN.encode(name), f"encoding='{name}'"), CLEAN)

    def test_quotes_hold_between_spaces(self) -> None:
        text = ' "a b"  c \n"New York" 1\n""   2'
        self.assertEqual(self.resaved(text, "format='txt'"), 'a b,c\nNew York,1\n"",2\n')
        self.assert_refused("delimiter cannot be", "save('x.csv', ones(2), delimiter='.')")

    def test_a_packed_file_is_refused_with_a_way_out(self) -> None:
        self.write(gzip.compress(CLEAN.encode()))
        self.assert_refused("zcat", "load('t.csv')")
        self.assert_refused("does not compress", "savetxt('x.txt.gz', ones(2))")
        with zipfile.ZipFile(self.folder / "t.xlsx", "w") as book:
            book.writestr("[Content_Types].xml", "")
        self.assert_refused("save it as CSV", "load('t.xlsx')")

    def test_a_table_prints_in_line_and_steers_no_terminal(self) -> None:
        self.write("\x1b,b\n東京都,0.25\nx,1250.5\n")
        self.assertEqual(
            self.output("t", "t=t.csv").splitlines()[:4],
            ["\\x1b          b", "text    float64", "東京都     0.25", "x       1250.50"],
        )
        self.assert_refused("there are '\\x1b', 'b'", "t['c']", "t=t.csv")

    def test_a_stray_word_is_found_by_its_line(self) -> None:
        self.write("a,b\n" + "1,2\n" * 400_000 + "3,oops\n")
        self.assertEqual(self.output("sum(t['a'])", "t=t.csv"), "400003")
        for program in "sum(t['b'])", "t['b'] > 1", "t['b'] * 2", "mean(t)":
            self.assert_refused("line 400002 has 'oops'", program, "t=t.csv")

    def test_large_integers_keep_every_digit(self) -> None:
        text = f"a,b,c,d\n{2**63 - 1},{2**64 - 1},{10**30 + 1},{2**53 + 1}\n{-(2**63)},0,1,0.5\n"
        self.assertEqual(self.resaved(text), text)
        self.assertEqual(
            self.output("t.a.dtype.name, t.b.dtype.name", "t=t.csv"), "('int64', 'uint64')"
        )
        self.assert_refused("float64 would round", "t.d + 1", "t=t.csv")
        self.assertEqual(self.resaved(f"{2**53 + 1},0.5\n"), f"f0,f1\n{2**53 + 1},0.5\n")

    def test_saved_floats_read_back_to_the_same_bits(self) -> None:
        for bits, dtype in ("u8", "f8"), ("u4", "f4"):
            values = np.frombuffer(self.random.bytes(600_000), bits).view(dtype).copy()
            values[:6] = 0, -0.0, np.inf, -np.inf, 1, 2.0**60
            values = values[~np.isnan(values)][:70_000].reshape(-1, 7)
            np.save(self.folder / "x.npy", values)
            self.output("x", "x=x.npy", "-o", "x.tsv")
            expected = values.astype("f8").tobytes()
            self.assertEqual(np.loadtxt(self.folder / "x.tsv", delimiter="\t").tobytes(), expected)
            self.assertEqual(self.result("x", "x=x.tsv").tobytes(), expected)

    def test_pythons_csv_round_trips(self) -> None:
        words = ["a,b", 'say "x"', "two\nlines\r\n\nmore", " pad ", "", "ø;|\t", "#1", "x" * 999]
        rows = [["i", "text", "flag"]]
        rows += [[str(i), words[i % len(words)], str(i % 3 == 0)] for i in range(30_000)]
        with open(self.folder / "t.csv", "w", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
        self.output("t", "t=t.csv", "-o", "out.csv")
        with open(self.folder / "out.csv", newline="") as file:
            self.assertEqual(list(csv.reader(file)), rows)
        self.assertEqual(
            self.output("sum(t.flag), sum(t.text == ' pad ')", "t=out.csv").count("3750"), 1
        )

    def test_a_long_cell_may_hold_what_looks_like_rows(self) -> None:
        self.write('a,b\n1,"' + "2,x\n" * 600_000 + '"\n3,y')
        self.assertEqual(self.output("t.a.tolist(), len(t.b[0])", "t=t.csv"), "([1, 3], 2400000)")

    def test_a_column_may_change_its_kind_late(self) -> None:
        self.write("a,b,\n" + "1,2,\n" * 400_000 + "0.5,,7\n")
        last = self.result("t[[0, -1]] * 1", "t=t.csv")
        self.assert_same(last, np.array([[1, 2, np.nan], [0.5, np.nan, 7]]))

    def test_text_stays_text_in_a_spreadsheet(self) -> None:
        words = ["=1+1", "+x", "-x", "@A1", "\t=1", " =1", "'=1", "'tis"]
        self.output(f"save('t.csv', table({{'=a': {words}, 'n': -arange(8)}}))")
        with open(self.folder / "t.csv", newline="") as file:
            texts, numbers = zip(*csv.reader(file), strict=True)
        self.assertEqual(list(texts), ["'" + word for word in ["=a", *words[:-1]]] + ["'tis"])
        self.assertEqual(numbers[-1], "-7")
        self.assertEqual(self.output("t['=a'].tolist()", "t=t.csv"), str(words))

    def test_a_table_in_the_language(self) -> None:
        self.write(CLEAN)
        for program, printed in (
            ("t['price'][t['city'] == 'Oslo'].tolist()", "[1.5, 1250.25]"),
            ("print(t.city != 'Oslo', 'P' < t.city)", "[False  True False] [False  True False]"),
            (
                "print(t.city == t.city[::-1], t.city == 'x')",
                "[ True  True  True] [False False False]",
            ),
            (
                "len(t), t.shape, list(t), 'city' in t",
                "(3, (3, 3), ['city', 'price', 'count'], True)",
            ),
            (
                "t.city[-1], list(t.city[:2]), 'Oslo' in t.city",
                "('Oslo', ['Oslo', 'Tromsø'], True)",
            ),
            ("print(*unique(t.city, return_counts=True))", "['Oslo' 'Tromsø'] [2 1]"),
            ("print(argsort(t.city), sort(t.city))", "[0 2 1] ['Oslo' 'Oslo' 'Tromsø']"),
            (
                "print(isin(t.city, ['Tromsø']), t.city.endswith('o'))",
                "[False  True False] [ True False  True]",
            ),
            ("t[t.count > 3].city", "['Oslo']"),
            ("t[1]['city']", "Tromsø"),
            ("t['x'] = t.count * 2; sum(t[['count', 'x']], axis=0)", "[4 8]"),
            ("t[['price', 'count']][1:, 1]", "[-4.  5.]"),
            ("load('t.csv', usecols=['count'], text='count').count", "['3' '-4' '5']"),
            ("save('t.npz', t); load('t.npz')['city']", "['Oslo' 'Tromsø' 'Oslo']"),
        ):
            with self.subTest(program):
                self.assertEqual(self.output(program, "t=t.csv"), printed)
        self.assert_refused("no column 'cost'; there are 'city', 'price'", "t['cost']", "t=t.csv")
        self.assert_refused("must be a vector of 3", "t['x'] = ones(2)", "t=t.csv")


if __name__ == "__main__":
    unittest.main()
