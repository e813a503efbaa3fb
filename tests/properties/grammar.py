"""The shapes of code that programs are grown from, one to a line.

Expressions: $X any number or array, $A array, $V vector, $M matrix, $T three axes, $S scalar,
$B mask, $I positions, $K index, $L list, $C condition, $E one that may raise, $R one that rounds.
Variables in scope: $a array, $v vector, $m matrix, $s scalar, $x any of these, $l list.
$n is a new name, and $p, $q and $r are the same name throughout one statement.
Other holes are in WORDS. In statements, `;;` starts a line and each `>` indents it.
"""


def _lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def _alternatives(text):
    return [choice.strip() for line in _lines(text) for choice in line.split(" ¦ ")]


WORDS = {
    "i": ["0", "1", "2", "-1", "-2"],
    "k": ["1", "2", "3", "2", "0.5", "2.0", "-1", "-1.5", "True", "0", "100", "1j"],
    "o": ["+", "-", "*", "+", "-", "*", "/", "//", "%", "&", "|", "^"],
    "c": ["<", "<=", ">", ">=", "==", "!="],
    "z": ["0", "1", "-1"],
    "f": ["sum", "max", "min", "prod", "any", "all", "argmax", "argmin", "sum", "mean"],
    "u": ["abs", "negative", "square", "sign", "floor", "ceil", "conj", "real", "isnan", "round"],
    "b": ["add", "subtract", "multiply", "maximum", "minimum", "divide", "equal", "logical_and"],
    "d": [
        *("float", "int", "bool", "complex", "np.float32", "np.float64", "np.int64", "np.int32"),
        *("np.int16", "np.int8", "np.uint8", "np.uint16", "np.uint32", "'float32'"),
    ],
}

EXPRESSIONS = {
    "X": _alternatives("$A ¦ $A ¦ $S ¦ $x"),
    "A": _alternatives("""
        $V ¦ $V ¦ $V ¦ $M ¦ $M ¦ $M ¦ $T ¦ $B ¦ $a[$K] ¦ $a[$K] ¦ $a[$K, $K] ¦ $T[$K, $K, $K]
        ($A $o $X) ¦ ($X $o $A) ¦ ($A $o $k) ¦ ($k $o $A) ¦ ($A $o $L) ¦ ($L $o $A) ¦ ($A $o $S)
        (-$A) ¦ (~$A) ¦ (+$A) ¦ abs($A) ¦ ($A ** 2) ¦ ($A << 1) ¦ ($A >> 1) ¦ divmod($A, 2)[$z]
        np.$u($A) ¦ np.$b($A, $X) ¦ np.$b($X, $A) ¦ np.$b($L, $S) ¦ np.$u($L)
        np.where($B, $X, $X) ¦ np.where($B, $k, $k) ¦ np.where($B, $A, $k) ¦ np.clip($A, -1, $S)
        $A.clip(0, 2.5) ¦ $A.astype($d) ¦ $A.astype($a.dtype) ¦ $A.copy() ¦ $A.T ¦ $A.real
        np.asarray($X) ¦ np.array($X) ¦ np.asarray($A, dtype=$d) ¦ np.zeros_like($A) ¦ $A.conj()
        np.full_like($A, $S) ¦ np.ones($a.shape, dtype=$a.dtype) ¦ np.flip($A) ¦ np.roll($A, 1)
        np.cumsum($A, axis=$z) ¦ np.sort($A) ¦ np.diff($A) ¦ np.squeeze($A) ¦ np.atleast_1d($X)
        $A.$f(axis=$z, keepdims=True) ¦ np.concatenate([$A, $A]) ¦ ($A if $C else $A)
        sum([$A, $X]) ¦ sum($M) ¦ np.nan_to_num($A) ¦ np.zeros($a.shape[:1] + (4,))
    """),
    "V": _alternatives("""
        $v ¦ $v ¦ $M[$i] ¦ $M[:, $i] ¦ $V[::-1] ¦ $V[$I] ¦ ($V $o $V) ¦ ($V $o $S) ¦ ($M @ $V)
        $M.$f(axis=$z) ¦ np.$f($M, $z) ¦ $M.$f($z) ¦ np.diag($M) ¦ $A.ravel()[:4] ¦ $A.flatten()
        $A.reshape(-1) ¦ np.array($L) ¦ np.asarray($L) ¦ np.array($L, dtype=$d) ¦ np.arange(4)
        np.zeros(4) ¦ np.ones(len($a), $d) ¦ np.full(4, $S) ¦ np.linspace(0, $S, 4) ¦ $a[$B]
        np.dot($V, $M) ¦ np.unique($A) ¦ np.append($V[1:], $S) ¦ np.repeat($V[:2], 2)
        np.hstack([$V[:2], $S, $k]) ¦ np.arange($i, 3) ¦ $M[$I, $I] ¦ np.r_[$S, $V[1:]]
        np.random.rand(4).round(1) ¦ np.random.randint(0, 4, size=4) ¦ np.random.permutation($V)
        np.random.default_rng(3).integers(-3, 4, $v.shape) ¦ np.random.choice($V, 4)
        np.split($V, 2)[$z] ¦ np.add.reduce($M) ¦ np.maximum.accumulate($V) ¦ np.bincount($I)
    """),
    "M": _alternatives("""
        $m ¦ $m ¦ $M.T ¦ ($M @ $M) ¦ ($M $o $V) ¦ np.outer($V, $V) ¦ ($V[:, None] $o $V)
        np.eye(4) ¦ np.zeros((4, 4), dtype=$d) ¦ np.arange(16).reshape(4, 4) ¦ np.diag($V)
        np.stack([$V, $V, $v, $v]) ¦ np.array([$V, $L, $v, $v]) ¦ $M[::-1] ¦ $M[:, ::-1] ¦ $M[$I]
        $M[:, $I] ¦ np.tile($V, (4, 1)) ¦ $T[$i] ¦ $T.$f(axis=$z) ¦ np.triu($M) ¦ $M.dot($M)
        $V.reshape(2, 2) ¦ np.meshgrid($V, $V)[$z] ¦ $M.transpose(1, 0) ¦ np.vstack([$M[1:], $V])
        np.einsum('ij,kj->ik', $M, $M) ¦ np.array([row $o $S for row in $M]) ¦ $M[np.ix_($I, $I)]
    """),
    "T": _alternatives("($M[:, :, None] $o $V) ¦ np.stack([$M, $m, $m, $M]) ¦ $M[None]"),
    "S": _alternatives("""
        $s ¦ $s ¦ $k ¦ $V[$i] ¦ $v[$i] ¦ $M[$i, $i] ¦ $m[$i][$i] ¦ $A.$f() ¦ np.$f($A) ¦ np.$f($L)
        ($S $o $S) ¦ ($S $o $k) ¦ ($k $o $S) ¦ (-$S) ¦ abs($S) ¦ ($S ** 2) ¦ ($V @ $V) ¦ ($S $c $S)
        float($S) ¦ int($S) ¦ bool($S) ¦ round($S) ¦ round($S, 1) ¦ $V[$i].item() ¦ len($A)
        $A.size ¦ $A.ndim ¦ $A.shape[$z] ¦ max($S, $S) ¦ min($V) ¦ sum($V) ¦ sum($L) ¦ max($L)
        np.float32($S) ¦ np.float64($S) ¦ np.int64($S) ¦ np.uint8(3) ¦ np.$u($S) ¦ np.$b($S, $S)
        $L[$i] ¦ np.trace($M) ¦ np.dot($V, $V) ¦ ($S if $C else $S) ¦ ($S or $S) ¦ $a.flat[$i]
        np.count_nonzero($A) ¦ math.floor($S) ¦ np.median($A) ¦ np.max(($S, $S)) ¦ $L.index($L[1])
        np.random.randint(5) ¦ $v[np.argmax($V)] ¦ (1, 2.5, 3, 4)[$I[0]] ¦ $L.count($S) ¦ $C
    """),
    "B": _alternatives("""
        ($A $c $X) ¦ ($a $c $k) ¦ ($v $c $k) ¦ ($S $c $A) ¦ (~$B) ¦ ($B & $B) ¦ ($B | $B)
        ($A $c 300) ¦ np.isin($A, $L) ¦ np.isclose($A, $X) ¦ ($V $c $L)
    """),
    "I": _alternatives("""
        np.argsort($V, kind='stable') ¦ np.array([2, 0, 3, 0]) ¦ [1, 1, 0, -1] ¦ np.arange(4)[::-1]
        np.array([1, 0, 1, 3], dtype=$d) ¦ np.nonzero($V)[0] ¦ np.where($V > 0)[0] ¦ $M.argmax(0)
    """),
    "K": _alternatives("""
        $i ¦ $i ¦ : ¦ : ¦ 1: ¦ :-1 ¦ ::2 ¦ ::-1 ¦ ::-2 ¦ 2:0:-1 ¦ None ¦ ... ¦ $I ¦ $I ¦ $I[$i]
        ($v > 0) ¦ [True, False, True, False] ¦ [[0, 1], [2, 0]] ¦ :$I[0] ¦ slice(1, 3) ¦ $s
    """),
    "L": _alternatives("""
        $l ¦ $l ¦ [$S, $S, $k, $k] ¦ [1, 2, 0, 3] ¦ [0.5, 1.5, -2.0, 1.0] ¦ $V.tolist() ¦ list($V)
        [e $o $S for e in $V] ¦ sorted($V) ¦ ($L[:2] + $L[2:]) ¦ ([$S] * 4) ¦ list(reversed($V))
        [e $o g for e, g in zip($V, $L)] ¦ [row.$f() for row in $M] ¦ list(map(abs, $V))
    """),
    "C": _alternatives("""
        ($S $c $S) ¦ ($S $c $k) ¦ $B.any() ¦ np.all($B) ¦ (not $S) ¦ ($C and $C) ¦ ($S in $V)
        ($S in $L) ¦ ($a.shape == (4,)) ¦ ($a.dtype == np.float64) ¦ ($a.size > 4) ¦ ($S in {1, 2})
        isinstance($x, np.ndarray) ¦ isinstance($S, float) ¦ np.isscalar($x) ¦ (0 < $S <= 2)
        np.array_equal($A, $A) ¦ np.allclose($A, $X) ¦ ($a.dtype.kind == 'f') ¦ (np.ndim($x) == 0)
    """),
    "R": _alternatives("""
        np.sqrt($X) ¦ np.exp($X) ¦ np.sin($X) ¦ np.log1p(abs($X)) ¦ np.std($A) ¦ $A.var(axis=$z)
        np.linalg.norm($A) ¦ (abs($X) ** 0.5) ¦ (2.0 ** $X) ¦ np.arctan2($X, $X) ¦ math.cos($S)
        np.hypot($X, $X) ¦ np.fft.fft($V) ¦ np.percentile($A, 30) ¦ np.average($V) ¦ np.tanh($L)
        np.random.normal($S, 1.0, 3) ¦ np.convolve($V, $L) ¦ np.interp($X, [0, 1, 2, 4], $V)
    """),
    "E": _alternatives("""
        $V[7] ¦ $V[[0, 9]] ¦ ($V + np.ones(7)) ¦ $A.reshape(7, 3) ¦ $V[:0].max() ¦ $M.sum(axis=3)
        np.linalg.inv(np.zeros((2, 2)) * $S) ¦ ($V @ np.ones(7)) ¦ (1 if $V else 0) ¦ $X ¦ $X
        np.concatenate([$V, $M]) ¦ np.split($V, 7) ¦ $V.squeeze(0) ¦ ($A.astype(np.uint8) + 300)
        ($A.astype(int) ** -1) ¦ float($V) ¦ len($S) ¦ (1 / float($S * 0)) ¦ $V[1.5] ¦ $V[0, 0]
    """),
}

# What a hole becomes once its expression is deep enough.
LEAVES = {"X": "$x", "A": "$a", "V": "$v", "M": "$m", "S": "$s", "L": "$l", "B": "($a > 0)"}

SIMPLE = _alternatives("""
    $n = $A ¦ $n = $A ¦ $n = $A ¦ $n = $S ¦ $n = $S ¦ $n = $V ¦ $n = $M ¦ $n = $L ¦ $n = $x
    $n = $a[$K] ¦ $n = $v[$i] ¦ $n = $n = $X ¦ $n, $n = $X, $X ¦ $n, $n = $A[:2] ¦ $n, *$n = $V
    $x = $X ¦ $a = $A ¦ $s = $S ¦ $s $o= $S ¦ $s $o= $X ¦ $a $o= $X ¦ $a $o= $k ¦ $a $o= $a[$K]
    $a[$K] = $X ¦ $a[$K] = $S ¦ $a[$K] = $k ¦ $a[$K] $o= $X ¦ $a[$K, $K] = $X ¦ $a[$B] = $S
    $a[$K, $K] $o= $X ¦ $v[$i] = $S ¦ $v[$i] $o= $S ¦ $m[$i][$i] $o= $S ¦ $v[:] = $L ¦ $v[$I] = $V
    $a[$B] $o= $k ¦ $a[1:] $o= $a[:-1] ¦ $a[1:] = $a[:-1] ¦ $a[:] = $a[::-1] ¦ $m $o= $m.T
    $a[0], $a[1] = $a[1], $a[0] ¦ $v[$i], $s = $s, $v[$i] ¦ $a[[0, 1]] = $a[[1, 0]] ¦ $a **= 2
    $a.fill($S) ¦ $a.sort() ¦ np.$b($A, $X, out=$a) ¦ np.add.at($v, $I, $k) ¦ $a.flat[$i] = $S
    np.fill_diagonal($m, $S) ¦ np.random.shuffle($a) ¦ $l[$i] = $S ¦ $l[$i] $o= $S ¦ $l.sort()
    $a.T[$i] = $S ¦ $m.ravel()[$i] = $S ¦ $a[1:][$i] = $S
    $a[::-1][$i] = $S ¦ $a.reshape(-1)[::2] $o= $k
    print($X) ¦ print($S, $L) ¦ print(f"{$X} and {$S:.2f}") ¦ print(f"{$x!r}", $a.shape, $a.dtype)
    print("%s, %.1f" % ($X, $S)) ¦ print("{} {}".format($S, $A)) ¦ $n = str($X) ¦ $n = repr($L)
    $n = {$S: $X, $S: $S} ¦ $n = len({$S, $S, $S}) ¦ $n = sorted(set($V)) ¦ $n = ($X, [$S])
    $n = dict(zip($V, $L)) ¦ $n = len({tuple(row) for row in $M}) ¦ $n = $a.shape ¦ $n = $C
""")

COMPOUND = _lines("""
    if $C:;;>$W;;else:;;>$W
    if $C:;;>$p = $X;;else:;;>$p = $X
    for $p in range(3):;;>$W;;>$W
    for $p in range(len($v)):;;>$v[$p] $o= $V[$p]
    for $p in range(1, 4):;;>$a[$p] = $a[$p - 1] $o $X
    for $p in range(4):;;>for $q in range($p):;;>>$m[$p, $q] $o= $v[$q] * $m[$q, $p]
    $p = $k;;for $q in range(4):;;>$p $o= $a[$q] * $S
    $p = $k;;for $q in $A:;;>$p = $p $o $q
    $p = np.zeros(4, $d);;for $q in range(4):;;>$p[$q] = $M[$q].$f() $o $v[$q]
    $p = np.zeros_like($v);;for $q in range(4):;;>if $v[$q] $c $S:;;>>$p[$q] = $v[$q] $o $k
    for $p in $a:;;>$p $o= $S
    for $p, $q in enumerate($a):;;>$a[$p - 1] = $q
    $p = [];;for $q in $a:;;>$p.append($q);;>$W
    $p = $v[0];;for $q in $V:;;>if $q > $p:;;>>$p = $q;;>>break
    $p = 0;;while $p < 3 and $C:;;>$W;;>$p += 1
    $p = {};;for $q in $V:;;>$p[$q] = $p.get($q, 0) + 1
    $p = set();;for $q in $V:;;>if $q not in $p:;;>>$p.add($q);;$p = len($p)
    $p = {'w': $X, 'b': $a};;$p['w'] $o= $S;;$p['b'][$i] = $S
    def $r(e):;;>return e $o $x;;$p = $r($X);;$W;;$q = $r($X)
    $p = (lambda e, g=$X: e $o g)($X)
    $p = sorted(range(4), key=lambda e: $v[e])
    try:;;>$p = $E;;except ValueError:;;>$p = 'value';;except IndexError:;;>$p = 'index'
    try:;;>$p = $E;;except np.linalg.LinAlgError:;;>$p = -1;;except Exception:;;>$p = None
    try:;;>$a $o= $S;;except TypeError:;;>print('refused')
    $p = None;;for $q in $a:;;>$p = $q if $p is None else $p $o $q
    $p = [np.zeros(4, $d)] * 2;;$p[0] $o= $X;;$q = np.array($p)
    $p = $a[0];;$q = $p;;for $r in range(2):;;>$p $o= $X;;>$a[$r] = $q
    $p = [$a[$i], $x];;$W;;$q = {'e': $a[$i]};;$W
    $p = tuple($a);;$W;;$q = max(enumerate($v), key=lambda e: e[1])
    for $p, $q in zip($a, $A):;;>$p $o= $q;;>$W
    def $r():;;>nonlocal $x;;>$x $o= $X;;$r();;$r()
    def $r(e):;;>for g in e:;;>>yield g $o $S;;$p = list($r($A))
    $p = $a.copy();;for $q in range(2):;;>$p[1:-1] = 0.5 * ($p[2:] + $p[:-2]);;>$p, $a = $a, $p
    if ($p := $S) $c $k:;;>$v[$i] = $p
    assert $C, f'{$X}'
    $n = _shifted($X);;$n = _shifted($X, $X);;$n = _shifted($L, scale=$S)
    $p = _Pair($X, $a[$i]);;$W;;$n, $q = $p.first $o $p.second, $p.second;;print($p)
    $n = _counted($X);;$n = _counted($S)
    $n = _combine($X, $X)
    $n = _combine($X, $X);;$n = _combine($L, $L)
    $n = _update($a, $X)
    $n = _first($a);;$W
    $r = _Holder($X);;$r.add($X);;$p = $r.value;;$r.add($S);;$q = $r.scaled
    $r = _Holder($a);;$r.value[$i] = $S;;$p = $r.history
""")

# Module-level code, added to a program that names it.
DEFINITIONS = {
    "_combine": ["def _combine(e, g):;;>return e $o g", "def _combine(e, g):;;>return np.$b(e, g)"],
    "_update": [
        "def _update(e, g):;;>e $o= g;;>return e",
        "def _update(e, g):;;>e[$i] = np.$f(g);;>return e[$i]",
    ],
    "_shifted": [
        "def _shifted(e, g=None, scale=1):;;>e = np.asarray(e);;>if g is None:"
        ";;>>g = np.zeros_like(e);;>return (e $o g) * scale"
    ],
    "_Pair": [
        "@dataclasses.dataclass;;class _Pair:;;>first: object;;>second: object",
        "_Pair = collections.namedtuple('_Pair', 'first second')",
    ],
    "_counted": [
        "_TOTAL = np.ones(4, $d);;def _counted(e):;;>_TOTAL[$i] += np.sum(e);;>return _TOTAL[$i]",
        "_TOTAL = $k;;def _counted(e):;;>global _TOTAL;;>_TOTAL $o= np.$f(e);;>return _TOTAL",
    ],
    "_first": ["def _first(e):;;>return e[0]", "def _first(e):;;>return e[::-1]"],
    "_Holder": [
        "class _Holder:;;>def __init__(self, value):;;>>self.value = value;;>>self.history = []"
        ";;>def add(self, e):;;>>self.history.append(self.value);;>>self.value $o= e"
        ";;>@property;;>def scaled(self):;;>>return np.$u(self.value) * $k"
    ],
}
