"""Reading a whole nest, with guesses at the ranks that inference does not know."""

import ast

from np2torch.reshape.vectorise.context import Context
from np2torch.reshape.vectorise.expressions import read_expression
from np2torch.reshape.vectorise.guessing import Reread
from np2torch.reshape.vectorise.inlining import read_inlined
from np2torch.reshape.vectorise.nest import Guesses, Nest, Shaped
from np2torch.reshape.vectorise.statements import read_loop
from np2torch.reshape.vectorise.terms import Refused

_MOST_READINGS = 16


def _read(nest: Nest, node: ast.expr) -> Shaped:
    match node:
        case ast.Call(func=ast.Name() as function) if not nest.facts.origin(function):
            return read_inlined(nest, node)
    return read_expression(nest, node)


def read_nest(
    loop: ast.For, context: Context, sequential: frozenset[ast.For] = frozenset()
) -> Nest:
    """Operands are taken to have the lowest ranks with which the loop makes sense."""
    guesses = Guesses(sequential=sequential)
    for _ in range(_MOST_READINGS):
        nest, before = Nest(loop, context, guesses, _read), (
            dict(guesses.ranks),
            dict(guesses.carried),
        )
        try:
            read_loop(nest, loop)
            return nest
        except Reread:
            if before == (guesses.ranks, guesses.carried):
                break
    raise Refused
