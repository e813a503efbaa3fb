"""Tidying what literal arguments and defaults leave in a template, such as `None or x`."""

import ast


def folded(node: ast.AST) -> ast.AST:
    match node:
        case ast.BinOp(
            ast.Constant(int(left)),
            ast.Add() | ast.Sub() | ast.Mult() as op,
            ast.Constant(int(right)),
        ):
            result = {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}[
                type(op)
            ]
            number = ast.Constant(abs(result))
            return ast.UnaryOp(ast.USub(), number) if result < 0 else number
        case ast.UnaryOp(ast.Not(), ast.Constant(value)):
            return ast.Constant(not value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(0))):
            return ast.Constant(0)
        case ast.IfExp(ast.Constant(value), body, otherwise):
            return body if value else otherwise
        case ast.BoolOp(ast.Or(), [ast.Constant(value) as first, second]):
            return first if value else second
    return node
