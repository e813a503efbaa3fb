"""Convert a snippet, and run it beside the original."""

import copy
import functools
import textwrap

import numpy as np
import torch

from np2torch.model import Options
from np2torch.translate import translate_text

translated = functools.cache(translate_text)


class Port:
    def __init__(self, source, **options):
        self.source = "import numpy as np\n\n" + textwrap.dedent(source)
        self.options = Options(traceback=True, **options)
        self.translation = translated(self.source, self.options)
        self.text = self.translation.text

    def notes(self, code):
        return [finding.message for finding in self.translation.findings if finding.code == code]

    def has_note(self, code, words=""):
        return any(words in message for message in self.notes(code))

    def load(self, name="f"):
        return load(self.text)[name]

    def check(self, *args, name="f"):
        """Results and arguments agree with NumPy's, and a second conversion changes nothing."""
        arrays = copy.deepcopy(args)
        with np.errstate(all="ignore"):
            expected = load(self.source)[name](*arrays)
        tensors = [
            torch.as_tensor(x) if isinstance(x, np.ndarray) else x for x in copy.deepcopy(args)
        ]
        narrow = any(np.asarray(x).dtype in (np.float32, np.int16) for x in args)
        assert_same([self.load(name)(*tensors), tensors], [expected, arrays], narrow)
        assert translated(self.text, self.options).text == self.text


@functools.cache
def load(text):
    namespace = {"__name__": "subject"}
    exec(compile(text, "subject.py", "exec"), namespace)
    return namespace


def assert_same(actual, expected, narrow):
    if isinstance(expected, list | tuple):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected):
            assert_same(*pair, narrow)
    elif expected is None:
        assert actual is None
    else:
        actual = actual.numpy(force=True) if torch.is_tensor(actual) else actual
        tolerance = 1e-5 if narrow else 1e-11
        np.testing.assert_allclose(actual, expected, tolerance, tolerance, strict=True)


def sample(*shape, dtype="float64"):
    return (np.random.default_rng(sum(shape)).normal(size=shape) * 3).astype(dtype)
