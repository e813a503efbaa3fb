"""Loops that have a vectorised form: name -> (source, arguments, a sign of the form expected)."""

import numpy as np

_rng = np.random.default_rng(0)


def floats(*shape):
    return _rng.normal(size=shape)


def integers(high, *shape):
    return _rng.integers(0, high, size=shape)


def dominant(n):
    return floats(n, n) + n * np.eye(n)


POINTERS = np.array([1, 3, 3, 4, 8, 9])
CASES = {}


def case(sign, *arguments, source):
    name = source.rpartition("def ")[2].partition("(")[0]
    CASES[name] = source, arguments, sign


case(
    "u[2:]",
    floats(9),
    source="""
def stencil(u):
    out = np.zeros_like(u)
    for i in range(1, len(u) - 1):
        out[i] = u[i - 1] - 2 * u[i] + u[i + 1]
    return out
""",
)
case(
    "dst[1:",
    floats(6, 7),
    floats(6, 7),
    0.3,
    source="""
def stencil_2d(src, dst, h):
    n, m = src.shape
    for i in range(1, n - 1):
        for j in range(1, m - 1):
            across = src[i, j - 1] + src[i, j + 1]
            dst[i, j] = (src[i - 1][j] + src[i + 1][j] + across) / h**2
""",
)
case(
    "% n",
    floats(7),
    source="""
def periodic(u):
    n = len(u)
    out = np.empty(n)
    for i in range(n):
        out[i] = u[(i + 1) % n] - u[i - 1] + u[n - 1 - i]
    return out
""",
)
case(
    ":2]",
    floats(9),
    source="""
def strided(x):
    for i in range(0, len(x) - 1, 2):
        x[i], x[i + 1] = x[i + 1], x[i]
""",
)
case(
    ".copy()",
    floats(7),
    floats(7),
    source="""
def exchange(a, b):
    for i in range(len(a)):
        t = a[i]
        a[i] = b[i]
        b[i] = t
    return i, t
""",
)
case(
    "b[1:",
    floats(7),
    floats(7),
    floats(7),
    source="""
def reordered(a, b, c):
    for i in range(1, len(a)):
        a[i] = b[i - 1] * 2
        b[i] = c[i] + 1
""",
)
case(
    "a[i, i]",
    floats(6, 6),
    source="""
def diagonal(a):
    total = 0.0
    for i in range(a.shape[0]):
        total += np.tanh(a[i, i])
    return total
""",
)
case(
    "values * ",
    floats(7),
    floats(7),
    source="""
def walked(x, w):
    out = np.zeros(len(x))
    for i, (values, weight) in enumerate(zip(x, w)):
        out[i] = values * weight + i
    return out, np.sum(x), np.sum(w)
""",
)
case(
    "scatter_add",
    integers(4, 12),
    floats(12, 2),
    source="""
def centroids(labels, points):
    sums, counts = np.zeros((4, points.shape[1])), np.zeros(4, dtype=np.int32)
    for i in range(len(labels)):
        sums[labels[i], :] += points[i, :]
        counts[labels[i]] += 1
    return sums, counts
""",
)
case(
    "scatter_add",
    floats(20),
    source="""
def histogram(x):
    counts = np.zeros(5)
    for i in range(len(x)):
        k = int((x[i] + 1) / 0.4)
        if 0 <= k < 5:
            counts[k] += 1
    return counts
""",
)
case(
    "scatter_add",
    floats(6),
    floats(4),
    source="""
def polynomial_product(a, b):
    out = np.zeros(len(a) + len(b) - 1)
    for i in range(len(a)):
        for j in range(len(b)):
            out[i + j] += a[i] * b[j]
    return out
""",
)
case(
    "out[order] =",
    integers(7, 7),
    floats(7),
    source="""
def placed(order, x):
    out = np.zeros(7)
    for i in range(len(order)):
        out[order[i]] = x[i]
    return out
""",
)
case(
    "split_range",
    floats(6, 3),
    floats(6),
    source="""
def gravity(pos, mass):
    n = len(pos)
    acc = np.zeros((n, 3))
    for i in range(n):
        for j in range(n):
            if i != j:
                d = pos[j] - pos[i]
                r = np.sqrt(d @ d)
                acc[i] += mass[j] * d / r**3
    return acc
""",
)
case(
    "split_range",
    floats(6, 3),
    source="""
def pair_forces(pos):
    force, energy = np.zeros_like(pos), 0.0
    for i in range(len(pos)):
        for j in range(i + 1, len(pos)):
            d = pos[i] - pos[j]
            r = np.linalg.norm(d)
            energy += 1 / r
            force[i] += d / r
            force[j] -= d / r
    return force, energy
""",
)
case(
    "sum(",
    floats(6, 3),
    source="""
def pulled(pos):
    out = np.empty((len(pos), 3))
    for i in range(len(pos)):
        pull = np.zeros(3)
        for j in range(len(pos)):
            pull += np.sin(pos[j] - pos[i])
        out[i] = pull
    return out
""",
)
case(
    "argmax",
    floats(9, 2),
    floats(5, 2),
    source="""
def distance(p, q):
    total = 0.0
    for k in range(len(p)):
        total += (p[k] - q[k]) ** 2
    return math.sqrt(total)

def nearest(points, centres):
    labels = np.zeros(len(points), dtype=int)
    for i in range(len(points)):
        best, label = np.inf, -1
        for j in range(len(centres)):
            d = distance(points[i], centres[j])
            if d < best:
                best = d
                label = j
        labels[i] = label
    return labels
""",
)
case(
    "argmax",
    np.array([1.0, np.nan, 5.0, 2.0, 5.0, 0.0]),
    source="""
def peak(x):
    best, where = -np.inf, None
    for i in range(1, len(x)):
        if x[i] > best:
            best = x[i]
            where = i
    return best, where
""",
)
case(
    "nanmax",
    np.array([1.0, np.nan, -5.0, 2.0, 0.0]),
    source="""
def extremes(x):
    largest, product = 0.0, 1.0
    for i in range(len(x)):
        largest = max(largest, abs(x[i]))
        if x[i] > 0:
            product *= x[i]
    return largest, product
""",
)
case(
    "int(",
    floats(9),
    source="""
def counted(x):
    count, total = 0, 0
    for i in range(len(x)):
        if x[i] < 0:
            continue
        count += 1
        if x[i] > 100:
            total = total + x[i]
    return count, total
""",
)
case(
    "where(",
    floats(9),
    source="""
def ramp(t):
    if t < 0:
        return 0.0
    elif t > 1:
        return np.log(t)
    return np.sqrt(t)

def piecewise(x):
    y = np.empty_like(x)
    for i in range(len(x)):
        if x[i] > 1.5:
            y[i] = 1 / x[i]
        elif x[i] > -1:
            y[i] = ramp(x[i])
        else:
            y[i] = max(x[i], -2.0)
    return y
""",
)
case(
    "clip(",
    floats(9),
    source="""
def peaks(x):
    n = len(x)
    marks = np.zeros(n)
    for i in range(n):
        if i > 0 and i < n - 1 and x[i] > x[i - 1] and x[i] > x[i + 1]:
            marks[i] = x[i]
    return marks
""",
)
case(
    "table[",
    floats(3),
    np.array([1, 7, 0, 2, 9]),
    source="""
def looked_up(table, idx):
    out = np.zeros(len(idx))
    for i in range(len(idx)):
        out[i] = table[idx[i]] if idx[i] < len(table) else -1.0
    return out
""",
)
case(
    "einsum",
    floats(7, 8),
    floats(3, 3),
    source="""
def filtered(image, kernel):
    k = kernel.shape[0]
    out = np.zeros((image.shape[0] - k + 1, image.shape[1] - k + 1))
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = np.sum(image[i : i + k, j : j + k] * kernel)
    return out
""",
)
case(
    "unfold_windows",
    floats(2, 9),
    3,
    2,
    source="""
def pooled(x, size, stride):
    count = (x.shape[1] - size) // stride + 1
    out = np.zeros((x.shape[0], count))
    for i in range(count):
        out[:, i] = x[:, i * stride : i * stride + size].max(axis=1)
    return out
""",
)
case(
    "unfold_windows",
    floats(12),
    floats(5),
    source="""
def correlated(x, taps):
    out = np.zeros(len(x) - len(taps) + 1)
    for i in range(len(out)):
        for k in range(len(taps)):
            out[i] += taps[k] * x[i + k]
    return out
""",
)
case(
    "clip(",
    floats(9),
    2,
    source="""
def moving_average(x, r):
    out = np.zeros(len(x))
    for i in range(len(x)):
        low, high = max(0, i - r), min(len(x), i + r + 1)
        out[i] = np.mean(x[low:high])
    return out
""",
)
case(
    "clip(",
    floats(6, 5),
    source="""
def neighbours(grid):
    rows, columns = grid.shape
    out = np.zeros((rows, columns))
    for i in range(rows):
        for j in range(columns):
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    if 0 <= i + di < rows and 0 <= j + dj < columns:
                        out[i, j] += grid[i + di, j + dj]
    return out
""",
)
case(
    " @ ",
    floats(5, 6),
    floats(6, 7),
    source="""
def product(a, b):
    c = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            s = 0.0
            for k in range(a.shape[1]):
                s += a[i, k] * b[k, j]
            c[i, j] = s
    return c
""",
)
case(
    " @ ",
    floats(6, 4),
    source="""
def gram(x):
    n = len(x)
    g = np.zeros((n, n))
    for i in range(n):
        for j in range(i + 1):
            g[i, j] = g[j, i] = np.dot(x[i], x[j])
    return g
""",
)
case(
    "tril(",
    floats(6, 6),
    floats(6, 4),
    source="""
def lower_times(lower, x):
    out = np.zeros_like(x)
    for i in range(len(x)):
        for j in range(x.shape[1]):
            out[i, j] = lower[i, : i + 1] @ x[: i + 1, j]
    return out
""",
)
case(
    "None]",
    dominant(5),
    1,
    source="""
def eliminated(a, k):
    for i in range(k + 1, len(a)):
        factor = a[i, k] / a[k, k]
        a[i, k:] -= factor * a[k, k:]
""",
)
case(
    "row_all",
    floats(5, 6),
    source="""
def through_scratch(a):
    n, m = a.shape
    row, out = np.zeros(m), np.zeros(n)
    for i in range(n):
        for j in range(m):
            row[j] = np.exp(a[i, j])
        out[i] = np.log(row.sum())
    return out, row
""",
)
case(
    "einsum",
    floats(5, 2, 3),
    floats(5, 3, 2),
    floats(4, 5),
    source="""
def batched(a, b, w):
    _, rows, _ = a.shape
    out = np.zeros((len(w), rows, b.shape[2]))
    for m in range(len(w)):
        for n in range(len(a)):
            out[m] += w[m, n] * (a[n] @ b[n])
    return out
""",
)
case(
    "sum_by_segment",
    POINTERS,
    integers(5, 10),
    floats(10),
    floats(5),
    source="""
def laplacian(starts, columns, weights, x):
    y = np.zeros(len(starts) - 1)
    for i in range(len(starts) - 1):
        for k in range(starts[i], starts[i + 1]):
            y[i] += weights[k] * (x[i] - x[columns[k]])
    return y
""",
)
case(
    "repeat_by_segment",
    POINTERS,
    integers(5, 10),
    floats(10),
    floats(5),
    source="""
def transposed_product(starts, columns, weights, x):
    y = np.zeros(5)
    for i in range(len(x)):
        for k in range(starts[i], starts[i + 1]):
            y[columns[k]] += weights[k] * x[i]
    return y
""",
)
case(
    "sum_by_interval",
    floats(30),
    floats(30),
    np.linspace(-1, 1, 6),
    source="""
def profile(values, x, edges):
    out = np.zeros(len(edges) - 1)
    for i in range(len(edges) - 1):
        inside = (x > edges[i]) & (x <= edges[i + 1])
        out[i] = values[inside].sum()
    return out
""",
)
case(
    "sum_by_interval",
    floats(30, 2),
    integers(5, 30),
    5,
    source="""
def class_means(points, labels, k):
    means = np.zeros((k, points.shape[1]))
    for c in range(k):
        means[c] = points[labels == c].mean(axis=0)
    return means
""",
)
case(
    "solve_by_substitution",
    dominant(6),
    floats(6),
    source="""
def back_substitution(u, b):
    n = len(b)
    x = np.zeros(n)
    for i in reversed(range(n)):
        s = b[i]
        for k in range(i + 1, n):
            s -= u[i, k] * x[k]
        x[i] = s / u[i, i]
    return x
""",
)
case(
    "unit_diagonal",
    floats(6, 6),
    floats(6),
    source="""
def forward_substitution(lower, b):
    for i in range(len(b)):
        b[i] -= np.dot(lower[i, :i], b[:i])
""",
)
case(
    "cumsum",
    floats(5, 6),
    source="""
def running_totals(a):
    out = np.zeros_like(a)
    for i in range(a.shape[0]):
        total = 0.0
        for j in range(a.shape[1]):
            total += a[i, j]
            out[i, j] = total / (j + 1)
    return out
""",
)
case(
    "linear_recurrence",
    floats(11),
    0.3,
    source="""
def smoothed(x, alpha):
    y, level = np.zeros(len(x)), x[0]
    for i in range(len(x)):
        level = alpha * x[i] + (1 - alpha) * level
        y[i] = level
    return y, level
""",
)
case(
    "reverse=True",
    floats(11),
    floats(11),
    source="""
def swept_back(c, d):
    for i in range(len(d) - 2, -1, -1):
        d[i] -= c[i] * d[i + 1]
""",
)
case(
    "fft.rfft",
    floats(20),
    np.hanning(6),
    source="""
def spectrogram(signal, window):
    size = len(window)
    frames = (len(signal) - size) // 3 + 1
    out = np.zeros((frames, size // 2 + 1))
    for t in range(frames):
        out[t] = np.abs(np.fft.rfft(signal[3 * t : 3 * t + size] * window))
    return out
""",
)
case(
    "linalg.solve",
    floats(5, 3, 3) + 4 * np.eye(3),
    floats(5, 3),
    source="""
def many_systems(a, b):
    x, volume = np.zeros_like(b), 0.0
    for i in range(len(a)):
        x[i] = np.cross(np.linalg.solve(a[i], b[i]), np.sort(b[i]))
        volume += np.linalg.det(a[i])
    return x, volume
""",
)
case(
    "points[:, 1]",
    floats(7, 2),
    floats(3, 4),
    source="""
def field(points, grid):
    for i, j in np.ndindex(grid.shape):
        for x, y in points:
            grid[i, j] += math.hypot(x - i, y - j)
""",
)
case(
    "for k in range(",
    floats(4),
    floats(7),
    source="""
def horner(c, x):
    y = np.zeros(len(x))
    for i in range(len(x)):
        p = 0.0
        for k in range(len(c)):
            p = p * x[i] + c[k]
        y[i] = p
    return y
""",
)
case(
    "for i in range(",
    floats(5, 6),
    floats(5, 6) + 5,
    floats(5, 6),
    source="""
def tridiagonal_systems(a, b, d):
    rows, n = d.shape
    for r in range(rows):
        for i in range(1, n):
            m = a[r, i] / b[r, i - 1]
            b[r, i] -= m * a[r, i - 1]
            d[r, i] -= m * d[r, i - 1]
        for i in range(n - 2, -1, -1):
            d[r, i] = (d[r, i] - a[r, i] * d[r, i + 1]) / b[r, i]
""",
)
case(
    "for _ in range(",
    floats(4),
    floats(3),
    9,
    source="""
def escapes(xs, ys, limit):
    counts = np.zeros((len(xs), len(ys)), dtype=int)
    for i in range(len(xs)):
        for j in range(len(ys)):
            x, y, count = 0.0, 0.0, 0
            for _ in range(limit):
                if x * x + y * y < 4:
                    x, y = x * x - y * y + xs[i], 2 * x * y + ys[j]
                    count += 1
            counts[i, j] = count
    return counts
""",
)
case(
    "cumprod",
    floats(3, 6),
    100.0,
    source="""
def paths(shocks, start):
    prices = np.zeros(shocks.shape)
    for p in range(shocks.shape[0]):
        prices[p, 0] = start
        for t in range(1, shocks.shape[1]):
            prices[p, t] = prices[p, t - 1] * np.exp(0.1 * shocks[p, t])
    return prices
""",
)
case(
    "inf",
    floats(6, 3),
    floats(6, 3),
    floats(6, 3),
    source="""
def causal_attention(q, k, v):
    out = np.zeros((len(q), v.shape[1]))
    for i in range(len(q)):
        scores = k[: i + 1] @ q[i] / np.sqrt(q.shape[1])
        p = np.exp(scores - scores.max())
        out[i] = p @ v[: i + 1] / p.sum()
    return out
""",
)
case(
    "- mean",
    floats(6, 3),
    floats(3),
    floats(3, 3),
    source="""
def mahalanobis(x, mean, precision):
    out = np.empty(len(x))
    for i in range(len(x)):
        d = x[i] - mean
        out[i] = d @ precision @ d
    return out
""",
)
case(
    "reshape",
    floats(12, 2),
    source="""
def patches(x):
    out = np.zeros((len(x) // 2, 4))
    for i in range(0, len(x), 2):
        out[i // 2] = x[i : i + 2, :].ravel()
    return out
""",
)
case(
    "* nx + j",
    floats(30),
    6,
    5,
    source="""
def flat_grid(u, nx, ny):
    out = np.zeros(nx * ny)
    for i in range(1, ny - 1):
        for j in range(1, nx - 1):
            k = i * nx + j
            out[k] = u[k - 1] + u[k + 1] + u[k - nx] + u[k + nx]
    return out
""",
)
