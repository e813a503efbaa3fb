"""The harness notices each kind of wrong rule, so that its silence means something."""

import pytest

from np2torch.ruleset.loader import load_rules
from tests.rules import conversion
from tests.rules.example import Example
from tests.rules.harness import faults
from tests.rules.test_gradients_and_devices import conversions, device_fault, gradient_fault


@pytest.fixture
def planted(tmp_path, monkeypatch):
    def plant(use, returns="{}", name="copy"):
        table = tmp_path / "wrong.yaml"
        table.write_text(
            f"numpy.{name}:\n  signature: '(a: array)'\n  torch: {use}\n"
            f"  returns: {returns}\n  examples: ['np.{name}(x)']\n"
        )
        monkeypatch.setattr(conversion, "RULES", load_rules((str(table),)))
        return conversion.RULES.get(f"numpy.{name}")

    return plant


@pytest.mark.parametrize(
    "entry, message",
    [
        (("a.conj().clone()",), "values differ"),
        (("a[None].clone()",), "expected shape"),
        (("a * 1",), "expected dtype bool"),
        (("a",), "shares memory with `x` in torch only"),
        (("a.flatten().clone()", "{memory: a}", "ravel"), "in NumPy only"),
        (("a.reshape(-1)", "{}", "ravel"), "says the memory is new"),
        (("'(a.clone(), a.zero_())[0]'",), "`x` is left different"),
        (("a.clone()", "{rank: 1}"), "the rank is 0"),
        (("a.clone()", "{dtype: inexact(a)}"), "the dtype is int64"),
        (("[{when: rank(a) == 7, use: a}]",), "never applies"),
    ],
)
def test_a_wrong_result_is_noticed(planted, entry, message):
    rule = planted(*entry)
    assert message in "\n".join(faults(rule, Example(rule.entry["examples"][0])))


@pytest.mark.parametrize(
    "use, check",
    [
        ("a.detach().clone()", gradient_fault),
        ("2 * a - a.detach()", gradient_fault),
        ("torch.tensor(a.tolist(), dtype=a.dtype)", device_fault),
        ("torch.zeros(a.shape, dtype=a.dtype)", device_fault),
    ],
)
def test_a_lost_gradient_or_device_is_noticed(planted, use, check):
    assert check(*next(conversions(planted(use))))
