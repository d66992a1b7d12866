"""Binders, substitution and sorts."""

from symbayes.kernel.operators.record import Sort
from symbayes.kernel.terms import ONE, Label, Name, Over, Table, call, rebound, sort_of, substitute
from symbayes.language.notation.parse import parse_expression as read
from symbayes.language.resolution.rewriting import renamed_apart

i, n = Name("i"), Name("n")


def test_a_bound_name_is_not_substituted():
    term = read("i + sum(i for i in {1..i})")
    assert substitute(term, {"i": n}) == read("n + sum(i for i in {1..n})")


def test_a_question_binds_its_symbol():
    term = read("p + Maximum(n p, p) + Limit(p, p, p)")
    found = substitute(term, {"p": ONE, "n": i})
    assert found == read("1 + Maximum(i p, p) + Limit(p, p, 1)")


def test_a_table_keeps_the_cells_that_it_was_made_with():
    cells = {(0,): 1}
    table = Table("g", ("i",), cells)
    cells[0,] = 2
    assert table.cells == {(0,): 1}


def test_an_index_does_not_capture_what_is_put_in():
    found = substitute(read("sum(i n for i in {1..3})"), {"n": i})
    ((index, _),) = found.ranges
    assert found.body == call("mul", Name(index), i)
    assert found.names == {"i"}


def test_a_renamed_index_does_not_capture_a_name_in_a_later_range():
    ranges = (("i", call("range", ONE, ONE)), ("j", call("range", i, Name("i'"))))
    assert substitute(Over("sum", ranges, n), {"n": i}).names == {"i", "i'"}


def test_an_index_is_renamed_in_the_ranges_that_follow_it():
    found = rebound(read("sum(i j for i in {1..n}, j in {1..i})"), {}, ["i"])
    assert found.ranges[1] == ("j", call("range", ONE, Name("i'")))
    assert found.names == {"n"}


def test_inner_indices_are_renamed_apart_unless_they_are_kept():
    term = read("sum(sum(i j for j in {1..i}) for i in {1..2})")
    found = renamed_apart(term, {"i", "j"}, keeps=lambda _, name: name == "i")
    assert (found.ranges[0][0], found.body.ranges[0][0]) == ("i", "j'")


def test_sorts():
    sorts = {
        "2 + n": Sort.NUMBER,
        "sum(i for i in {1..n})": Sort.NUMBER,
        "n > 1 or n < 0": Sort.EVENT,
        "all(i > 0 for i in {1..n})": Sort.EVENT,
        "{1..n} - {2}": Sort.SET,
        "[1, 2, 3]": Sort.LIST,
        "{1: 1/2, 2: 1/2}": Sort.LAW,
        "n": Sort.ANY,
    }
    assert {source: sort_of(read(source)) for source in sorts} == sorts
    assert sort_of(Label("fair")) is Sort.LABEL
