"""Random loop nests over a fixed set of arguments, most of them close to a vectorisable one."""

import random

import numpy as np

SIGNATURE = "def nest(a, b, c, p, q, idx, n, m, h):"


class Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self._counters, self._temporaries, self._totals = [], [], []
        # Loops that write one or two arrays, and mostly read the others, are the common kind.
        self._outputs = self._random.sample("abcpq", self._pick([1, 1, 2]))

    def _chance(self, probability):
        return self._random.random() < probability

    def _index(self):
        i, j = self._pick(self._counters), self._pick(self._counters)
        if self._chance(0.7):
            return i
        unusual = [f"{i} + 1", f"{i} - 1", f"2 * {i}", f"n - 1 - {i}", f"{i} + {j}", f"{i} - {j}"]
        return self._pick([*unusual, f"idx[{i}]", f"({i} + 1) % n", "0", "-1", "m", f"-{i} - 1"])

    def _element(self, name):
        if name in "abc":
            return f"{name}[{self._index()}]"
        return f"{name}[{self._index()}, {self._index()}]"

    def _array(self, choices):
        inputs = [name for name in choices if name not in self._outputs]
        return self._pick(inputs if inputs and self._chance(0.75) else choices)

    def _span(self):
        i = self._pick(self._counters)
        fixed = [":n", "1:m", ":", "1:-1"]
        moving = [f":{i}", f"{i}:n", f"{i} + 1 :", f"{i} : {i} + 2", f":{i} + 1"]
        return self._pick([*fixed, *moving, f"max(0, {i} - 1) : min(n, {i} + 2)"])

    def _slice(self, span, name=None):
        name = name or self._array("abcpq")
        if name in "abc":
            return f"{name}[{span}]"
        return self._pick([f"{name}[{self._index()}, {span}]", f"{name}[{span}, {self._index()}]"])

    def _reduction(self):
        span = self._span()
        x, y = self._slice(span), self._slice(span)
        forms = [f"np.sum({x})", f"{x} @ {y}", f"np.sum({x} * {y})", f"np.dot({x}, {y})"]
        return f"({self._pick([*forms, f'{x}.max()', f'np.mean({x} - {y})'])})"

    def _value(self, depth=2):
        if depth == 0 or self._chance(0.3):
            if self._chance(0.7):
                return self._element(self._array("abcpq"))
            names = [*self._counters, *self._temporaries * 3, *self._totals[:1], "h", "2", "0.5"]
            return self._reduction() if self._chance(0.35) else self._pick(names)
        x, y = self._value(depth - 1), self._value(depth - 1)
        if self._chance(0.75):
            return f"({x} {self._pick('+-**')} {y})"
        calls = [f"np.cos({x})", f"abs({x})", f"max({x}, {y})", f"np.minimum({x}, {y})"]
        return self._pick([*calls, f"({x} / 4)", f"({x} if {self._test()} else {y})"])

    def _test(self):
        i, j = self._pick(self._counters), self._pick(self._counters)
        on_counters = [f"{i} > 0", f"{i} < n - 1", f"{i} != {j}", f"{i} <= {j}", f"{i} % 2"]
        test = self._pick(on_counters) if self._chance(0.4) else f"{self._value(0)} > 1"
        if self._chance(0.2):
            return f"{test} {self._pick(['and', 'or', 'and not'])} {self._test()}"
        return test

    def _store(self):
        name = self._pick(self._outputs)
        symbol = self._pick(["=", "=", "+=", "+=", "-=", "*="])
        if self._chance(0.2):
            span = self._span()
            return f"{self._slice(span, name)} {symbol} {self._slice(span)} * {self._value(0)}"
        return f"{self._element(name)} {symbol} {self._value()}"

    def _statement(self, depth):
        roll = self._random.random()
        if roll < 0.2 and len(self._counters) < 3:
            return self._inner_loop(depth)
        if roll < 0.35 and depth < 3:
            lines = [f"if {self._test()}:", *self._block(depth + 1)]
            if self._chance(0.15):
                return [*lines, "    continue"]
            return lines + (["else:", *self._block(depth + 1)] if self._chance(0.5) else [])
        if roll < 0.5:
            name, value = self._pick("tu"), self._value()
            self._temporaries.append(name)
            return [f"{name} = {value}"]
        if roll < 0.65:
            name, value = self._pick(self._totals or ["total"]), self._value(1)
            forms = [f"{name} += {value}", f"{name} = {name} - {value}"] * 2
            return [
                self._pick(
                    [*forms, f"{name} = max({name}, {value})", f"{name} = {name} / 2 + {value}"]
                )
            ]
        return [self._store()]

    def _inner_loop(self, depth):
        if self._totals or self._chance(0.5):
            return self._loop(depth)
        start, self._totals = self._pick(["0.0", "0", self._value(0)]), ["s"]
        lines = [f"s = {start}", *self._loop(depth)]
        self._totals = []
        return [*lines, f"{self._element(self._pick(self._outputs))} = s"]

    def _block(self, depth):
        known = list(self._temporaries)
        count = self._pick([1, 1, 1, 2, 2, 3])
        lines = [f"    {line}" for _ in range(count) for line in self._statement(depth)]
        self._temporaries = self._temporaries if self._chance(0.1) else known
        return lines

    def _loop(self, depth):
        ranges = ["n", "n", "m", "1, n", "1, n - 1", "n - 1, -1, -1", "0, n, 2", "len(idx)"]
        for i in self._counters[-1:]:
            ranges += [i, f"{i} + 1, n", f"{i}, {i} + 2", f"{i} + 1", f"{i}, 0, -1"]
        self._counters.append("ijk"[len(self._counters)])
        lines = [f"for {self._counters[-1]} in range({self._pick(ranges)}):"]
        lines += self._block(depth + 1)
        self._counters.pop()
        return lines

    def source(self):
        results = self._pick(["total", "total", "total, t", "total, i"])
        start = f"total, t, u, i = {self._pick(['0', '0.0'])}, 1.5, 2.5, None"
        body = [start, *self._loop(0), f"return {results}"]
        return "\n    ".join([SIGNATURE, *body])


def argument_maker(seed):
    """Each call gives equal arguments, with the same overlaps."""

    def make():
        rng = np.random.default_rng(seed)
        size = int(rng.choice([5, 12, 12]))
        dtype = rng.choice(["f8"] * 6 + ["f4", "i8", "u1", "mixed", "mixed"])

        def array(*shape):
            own = rng.choice(["f8", "f8", "i8", "i4", "u1"]) if dtype == "mixed" else dtype
            return (rng.integers(0, 12, shape) * (20 if own == "u1" else 0.25)).astype(own)

        a, b, c, p, q = array(size), array(size), array(size), array(size, size), array(size, size)
        if rng.random() < 0.15:
            b, c, q = a, p[1], p.T
        if rng.random() < 0.15 and dtype == "f8":
            a[1], p[2, 0], q[0, 1] = np.nan, np.inf, np.nan
        n, m = int(rng.choice([0, 1, 2, 4, 5, 5, 5, 5])), int(rng.choice([-1, 2, 3, 3, 4]))
        return [a, b, c, p, q, rng.integers(-2, 5, 5), n, m, 0.75]

    return make
