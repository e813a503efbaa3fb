"""Reading a whole nest, with guesses at the ranks that inference does not know."""

import ast

from np2torch.reshape.vectorise.context import Context
from np2torch.reshape.vectorise.expressions import read_expression
from np2torch.reshape.vectorise.inlining import read_inlined
from np2torch.reshape.vectorise.nest import Nest, RankTooLow, Shaped
from np2torch.reshape.vectorise.statements import read_loop
from np2torch.reshape.vectorise.terms import Refused

_MOST_GUESSES = 10


def _read(nest: Nest, node: ast.expr) -> Shaped:
    match node:
        case ast.Call(func=ast.Name() as function) if not nest.facts.origin(function):
            return read_inlined(nest, node)
    return read_expression(nest, node)


def read_nest(loop: ast.For, context: Context) -> Nest:
    """Operands are taken to have the lowest ranks with which the loop makes sense."""
    ranks: dict[str, int] = {}
    for _ in range(_MOST_GUESSES):
        nest = Nest(loop, context, ranks, _read)
        try:
            read_loop(nest, loop)
            return nest
        except RankTooLow as error:
            if not error.names:
                break
            ranks |= {name: nest.needs.operands[name].rank + error.by for name in error.names}
    raise Refused
