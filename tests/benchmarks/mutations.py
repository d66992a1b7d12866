"""One-line bugs, and the means to plant one in a running program."""

import ast
import copy
import gc
import types
from dataclasses import dataclass
from pathlib import Path

SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_PAIRS = "min max, any all, low high, ONE ZERO, One Zero, positive nonnegative, lt le, gt ge"
OPPOSITES = {a: b for pair in map(str.split, _PAIRS.split(",")) for a, b in (pair, pair[::-1])}


@dataclass(frozen=True)
class Bug:
    """The `number`th change to the `position`th node of a file's syntax tree."""

    file: str
    line: int
    position: int
    number: int
    change: str

    def plant(self):
        """Gives every function of the file, in this process, its code with the bug in it."""
        source = Path(self.file).read_text("utf-8")
        tree = ast.parse(source)
        node = list(ast.walk(tree))[self.position]
        new = ast.copy_location(list(changes(node))[self.number], node)
        replacing = type("Replacing", (ast.NodeTransformer,), {})()
        replacing.visit = lambda each: new if each is node else replacing.generic_visit(each)
        codes = _codes(compile(ast.fix_missing_locations(replacing.visit(tree)), self.file, "exec"))
        for function in gc.get_objects():
            if type(function) is types.FunctionType and function.__code__.co_filename == self.file:
                old = function.__code__
                new = codes.get((old.co_qualname, old.co_firstlineno), old)
                if new.co_freevars == old.co_freevars and "<lambda>" not in old.co_qualname:
                    function.__code__ = new


def _codes(code):
    found = {(code.co_qualname, code.co_firstlineno): code}
    for inner in code.co_consts:
        found |= _codes(inner) if isinstance(inner, types.CodeType) else {}
    return found


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def changes(node):
    """The slips that a programmer might make at this node."""
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in SWAPS:
            yield _with(node, op=SWAPS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in SWAPS:
            yield _with(node, ops=[SWAPS[type(op)]()])
        case ast.UnaryOp(op=ast.Not() | ast.USub()):
            yield node.operand
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Constant(value=int()):
            yield ast.Constant(node.value + 1)
        case ast.Constant(value=str(word)) if word in OPPOSITES:
            yield ast.Constant(OPPOSITES[word])
        case ast.Name(id=word, ctx=ast.Load()) if word in OPPOSITES:
            yield _with(node, id=OPPOSITES[word])
        case ast.Attribute(attr=word, ctx=ast.Load()) if word in OPPOSITES:
            yield _with(node, attr=OPPOSITES[word])
        case ast.Expr(value=ast.Call()) | ast.Raise():
            yield ast.Pass()
        case ast.IfExp():
            yield node.orelse


def bugs(file):
    """All that can be planted inside the functions of a file."""
    nodes = list(ast.walk(ast.parse(Path(file).read_text("utf-8"))))
    bodies = (line for node in nodes if isinstance(node, ast.FunctionDef) for line in node.body)
    inside = {id(node) for line in bodies for node in ast.walk(line)}
    for position, node in enumerate(nodes):
        for number, new in enumerate(changes(node) if id(node) in inside else ()):
            change = f"{ast.unparse(node)[:70]}  ->  {ast.unparse(new)[:70]}"
            yield Bug(file, node.lineno, position, number, change)
