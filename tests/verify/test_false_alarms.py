"""What a correct port may change is not reported, and does not hide a fault beside it."""

import sys

CHAOS = """
    def step(x):
        return 3.9 * x * (1 - x)

    def orbit(x, n):
        for _ in range(n):
            x = step(x)
        return x

    def sealed():
        x, above = 0.3, 0
        for _ in range(500):
            x = 3.9 * x * (1 - x)
            above += x > 0.5
        return x, above

    def spread(x):
        return np.std(x)
"""
REGROUPED = {"3.9 * x * (1 - x)": "3.9 * (x - x * x)", "range(n)": "range(0, n)"}
START = "x = np.linspace(0.1, 0.9, 50)\n"


def test_chaos(workload):
    workload.port(CHAOS, REGROUPED, START + "orbit(x, 300), sealed()")
    statuses = workload.verify()["statuses"]
    assert statuses == {"step": "same", "orbit": "inconclusive", "sealed": "inconclusive"}


def test_chaos_driven_by_code_that_is_not_watched(workload):
    workload.port(CHAOS, REGROUPED, START + "for _ in range(300):\n    x = step(x)")
    row = workload.verify()["rows"]["step"]
    assert row["status"] == "same" and "more" in row["note"]


def test_fault_beside_chaos(workload):
    script = START + "orbit(x, 300), spread(np.linspace(0.1, 0.9, 50))"
    workload.port(CHAOS, REGROUPED | {"np.std(x)": "np.std(x, ddof=1)"}, script)
    assert workload.verify(status=1)["culprits"] == ["spread"]


def test_fault_after_chaos_that_the_port_follows_exactly(workload):
    edits = {"range(n)": "range(0, n)", "np.std(x)": "np.std(x, ddof=1)"}
    workload.port(CHAOS, edits, START + "spread(orbit(x, 300))")
    assert workload.verify(status=1)["culprits"] == ["spread"]


def test_unseeded_random_numbers_are_the_same_in_both_runs(workload):
    source = """
        import random
        SHARED = np.random.default_rng()

        def draw(n):
            own = np.random.default_rng().random(n), np.random.RandomState().rand(n)
            return np.random.rand(n), SHARED.random(n), random.random(), own
    """
    script = "a, b = draw(3), draw(3)\nassert a[3][0][0] != b[3][0][0]"
    workload.port(source, {"rand(n)": "random_sample(n)"}, script)
    report = workload.verify()
    assert (report["statuses"], report["summary"]["runs"]) == ({"draw": "same"}, 2)


def test_what_no_library_promises(workload):
    source = """
        import os, time

        def entropy():
            return np.frombuffer(os.urandom(16), "uint8") * 1.0

        def timed(x):
            start = time.perf_counter()
            return x * 1.0, time.perf_counter() - start

        def residual(x):
            return np.sum(x) - np.sum(x[::-1])

        def determinant(m):
            return np.linalg.det(m)

        def ill_conditioned(m):
            return np.linalg.solve(m, np.ones(len(m)))

        def axes(m):
            return np.linalg.eigh(m)[1]

        def room(n):
            return np.empty(n)
    """
    edits = {
        "return x * 1.0": "return time.sleep(0.05) or x * 1.0",
        '"uint8"': '"u1"',
        "np.sum(x[::-1])": "np.sum(x[::-1]) + 3e-16",
        "det(m)": "det(m) + 6e-16",
        "solve(m, np.ones(len(m)))": "inv(m) @ np.ones(len(m)) * (1 + 1e-7)",
        "eigh(m)[1]": "eigh(m)[1] * -1",
        "np.empty(n)": "np.full(n, 5.0)",
    }
    script = """
        x = np.arange(1, 12) / 7
        hilbert = 1 / (np.arange(10)[:, None] + np.arange(10) + 1)
        entropy(), timed(x), residual(x), ill_conditioned(hilbert), axes(hilbert[:3, :3]), room(4)
        determinant(np.arange(1.0, 10.0).reshape(3, 3))
    """
    workload.port(source, edits, script)
    statuses = workload.verify()["statuses"]
    assert len(statuses) == 7 and set(statuses.values()) == {"inconclusive"}


def test_result_without_good_digits_is_cleared_unless_it_should_be_small(workload):
    source = """
        def swamped(x):
            return (x * 1e16 + 3.3) - x * 1e16

        def residual(x):
            return np.sum(x) - np.sum(x[::-1])
    """
    edits = {"- x * 1e16": "- x * 1e16 + 1e6", "x[::-1]": "x[1:]"}
    workload.port(source, edits, "x = np.arange(1, 12) / 7\nswamped(x), residual(x)")
    assert workload.verify(status=1)["culprits"] == ["residual"]


def test_array_for_list_and_scalar_for_number_are_the_same_input(workload):
    source = """
        def inner(x, scale):
            return np.multiply(x, scale)

        def outer():
            return inner([1, 2.5], 2.0)
    """
    edits = {"[1, 2.5], 2.0": "np.array([1, 2.5]), np.float64(2)", "multiply": "subtract"}
    workload.port(source, edits, "outer()")
    assert workload.verify(status=1)["culprits"] == ["inner"]


def test_torch_generator_is_not_compared_with_numpys(workload):
    source = "import numpy as np\n\ndef noise(n):\n    return np.random.rand(n) * np.ones(n)\n"
    workload.write({"lib.py": source, "run.py": "import lib\nlib.noise(4)\n"})
    row = workload.verify("--random=torch", path="lib.py")["rows"]["noise"]
    assert (row["status"], row["note"]) == ("inconclusive", "it draws from torch's generator")


def test_sign_that_a_residue_in_an_eigenvector_decides(workload):
    source = """
        def leading(m):
            vector = np.linalg.eigh(m)[1][:, -1]
            return -vector if vector[0] < 0 else vector
    """
    script = """
        for seed in range(30):
            basis = np.linalg.qr(np.random.default_rng(seed).normal(size=(4, 4)))[0]
            v = basis[:, 0] * basis[0, 1] - basis[:, 1] * basis[0, 0]
            leading(np.outer(v, v) - 0.3 * np.eye(4))
    """
    workload.port(source, {"vector[0] < 0": "vector[0] >= 0"}, script)
    assert workload.verify()["statuses"] == {"leading": "inconclusive"}


STRICT_TEST = """
    from lib import third

    def test_digits():
        for n in range(1, 3000):
            assert third(n / 7) == n / 7 / 3
"""
THIRD = "def third(x):\n    return x / 3\n"
PYTEST = sys.executable, "-m", "pytest", "-q"


def test_a_test_that_rounding_alone_fails_is_named(workload):
    workload.port(THIRD, {"x / 3": "x * (1 / 3)"})
    workload.write({"test_lib.py": STRICT_TEST})
    report = workload.verify(command=PYTEST, path="lib.py")
    assert report["summary"]["fragile_tests"] == ["test_lib.py::test_digits"]
    assert report["summary"]["converted_exit_code"] == 1


def test_a_strict_test_does_not_excuse_a_fault_in_one_late_call(workload):
    workload.port(THIRD, {"x / 3": "x / 3 + (x == 2345 / 7)"})
    workload.write({"test_lib.py": STRICT_TEST})
    report = workload.verify(command=PYTEST, path="lib.py", status=1)
    assert report["culprits"] == ["third"] and not report["summary"]["fragile_tests"]


def test_a_failure_that_rounding_cannot_cause_stands(workload):
    workload.port(THIRD, {"return": "print('new')\n    return"})
    test = """
        from lib import third

        def test_quiet(capsys):
            assert third(0.1) and not capsys.readouterr().out
    """
    workload.write({"test_lib.py": test})
    assert not workload.verify(command=PYTEST, path="lib.py", status=1)["summary"]["fragile_tests"]


def test_a_stored_ufunc_is_the_same_and_prints_the_same(workload):
    source = """
        import numpy as np

        class Meter:
            def __init__(self, x):
                self.x, self.residual = np.array(x), np.subtract

            def describe(self):
                return f"{self.residual(self.x, 1)} by {self.residual}"
    """
    workload.write({"lib.py": source, "run.py": "import lib\nlib.Meter([1.5]).describe()\n"})
    assert set(workload.verify(path="lib.py")["statuses"].values()) == {"same"}


def test_a_probe_that_stops_the_command_does_not_leave_later_calls_blamed(workload):
    source = "def axes(m):\n    return np.linalg.eigh(m)[1]\n"
    script = """
        for seed in range(20):
            m = np.random.default_rng(seed).normal(size=(3, 3))
            vectors = np.linalg.eigh(m)[1]
            assert abs(np.sum(axes(m) * vectors)) > 2.9
    """
    workload.port(source, {"eigh(m)[1]": "eigh(m)[1] * -1"}, script)
    assert workload.verify()["statuses"] == {"axes": "inconclusive"}
