# Discrete Fourier transforms. torch would transform integers in single precision.

numpy.fft.fft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.fft(a, n=n, norm=norm)
    - use: torch.fft.fft(a, n=n, dim=axis, norm=norm)
  helper: fft
  returns: &spectrum {dtype: complex(inexact(a)), rank: a}
  examples: ["np.fft.fft(v)", "np.fft.fft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.ifft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.ifft(a, n=n, norm=norm)
    - use: torch.fft.ifft(a, n=n, dim=axis, norm=norm)
  helper: ifft
  returns: *spectrum
  examples: ["np.fft.ifft(v)", "np.fft.ifft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.rfft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.rfft(a, n=n, norm=norm)
    - use: torch.fft.rfft(a, n=n, dim=axis, norm=norm)
  helper: rfft
  returns: *spectrum
  examples: ["np.fft.rfft(v)", "np.fft.rfft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.irfft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.irfft(a, n=n, norm=norm)
    - use: torch.fft.irfft(a, n=n, dim=axis, norm=norm)
  helper: irfft
  returns: &samples {dtype: real(inexact(a)), rank: a}
  examples: ["np.fft.irfft(v)", "np.fft.irfft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.hfft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.hfft(a, n=n, norm=norm)
    - use: torch.fft.hfft(a, n=n, dim=axis, norm=norm)
  helper: hfft
  returns: *samples
  examples: ["np.fft.hfft(v)", "np.fft.hfft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.ihfft:
  signature: "(a: inexact, n: int = None, axis: int = -1, norm=None, out: out = None)"
  torch:
    - when: not given(axis)
      use: torch.fft.ihfft(a, n=n, norm=norm)
    - use: torch.fft.ihfft(a, n=n, dim=axis, norm=norm)
  helper: ihfft
  returns: *spectrum
  examples: ["np.fft.ihfft(v)", "np.fft.ihfft(t, n=6, axis=1, norm='ortho')"]

numpy.fft.fft2:
  signature: "(a: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, out: out = None)"
  torch:
    - when: not given(axes)
      use: torch.fft.fft2(a, s=s, norm=norm)
    - use: torch.fft.fftn(a, s=s, dim=axes, norm=norm)
  helper: fft2
  returns: *spectrum
  examples: ["np.fft.fft2(t)", "np.fft.fft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

numpy.fft.ifft2:
  signature: "(a: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, out: out = None)"
  torch:
    - when: not given(axes)
      use: torch.fft.ifft2(a, s=s, norm=norm)
    - use: torch.fft.ifftn(a, s=s, dim=axes, norm=norm)
  helper: ifft2
  returns: *spectrum
  examples: ["np.fft.ifft2(t)", "np.fft.ifft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

numpy.fft.rfft2:
  signature: "(a: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, out: out = None)"
  torch:
    - when: not given(axes)
      use: torch.fft.rfft2(a, s=s, norm=norm)
    - use: torch.fft.rfftn(a, s=s, dim=axes, norm=norm)
  helper: rfft2
  returns: *spectrum
  examples: ["np.fft.rfft2(t)", "np.fft.rfft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

numpy.fft.irfft2:
  signature: "(a: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, out: out = None)"
  torch:
    - when: not given(axes)
      use: torch.fft.irfft2(a, s=s, norm=norm)
    - use: torch.fft.irfftn(a, s=s, dim=axes, norm=norm)
  helper: irfft2
  returns: *samples
  examples: ["np.fft.irfft2(t)", "np.fft.irfft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

numpy.fft.fftn:
  signature: "(a: inexact, s: shape = None, axes: axis = None, norm=None, out: out = None)"
  torch: torch.fft.fftn(a, s=s, dim=axes, norm=norm)
  helper: fftn
  returns: *spectrum
  examples: ["np.fft.fftn(t)", "np.fft.fftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

numpy.fft.ifftn:
  signature: "(a: inexact, s: shape = None, axes: axis = None, norm=None, out: out = None)"
  torch: torch.fft.ifftn(a, s=s, dim=axes, norm=norm)
  helper: ifftn
  returns: *spectrum
  examples: ["np.fft.ifftn(t)", "np.fft.ifftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

numpy.fft.rfftn:
  signature: "(a: inexact, s: shape = None, axes: axis = None, norm=None, out: out = None)"
  torch: torch.fft.rfftn(a, s=s, dim=axes, norm=norm)
  helper: rfftn
  returns: *spectrum
  examples: ["np.fft.rfftn(t)", "np.fft.rfftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

numpy.fft.irfftn:
  signature: "(a: inexact, s: shape = None, axes: axis = None, norm=None, out: out = None)"
  torch: torch.fft.irfftn(a, s=s, dim=axes, norm=norm)
  helper: irfftn
  returns: *samples
  examples: ["np.fft.irfftn(t)", "np.fft.irfftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

numpy.fft.fftfreq:
  also: [scipy.fft.fftfreq]
  signature: "(n: int, d=1.0)"
  torch:
    - when: not given(d)
      use: torch.fft.fftfreq(n, dtype=torch.float64)
    - when: is_number(d)
      use: torch.fft.fftfreq(n, d, dtype=torch.float64)
  helper: fftfreq
  returns: {dtype: float64, rank: 1}
  examples:
    - np.fft.fftfreq(6)
    - np.fft.fftfreq(5, d=0.3)
    - np.fft.fftfreq(7, np.sqrt(2.0))

numpy.fft.rfftfreq:
  also: [scipy.fft.rfftfreq]
  signature: "(n: int, d=1.0)"
  torch:
    - when: not given(d)
      use: torch.fft.rfftfreq(n, dtype=torch.float64)
    - when: is_number(d)
      use: torch.fft.rfftfreq(n, d, dtype=torch.float64)
  helper: rfftfreq
  returns: {dtype: float64, rank: 1}
  examples:
    - np.fft.rfftfreq(6)
    - np.fft.rfftfreq(5, d=0.3)
    - np.fft.rfftfreq(7, np.sqrt(2.0))

numpy.fft.fftshift:
  also: [scipy.fft.fftshift, scipy.fftpack.fftshift]
  signature: "(x: array, axes: axis = None)"
  torch: torch.fft.fftshift(x, dim=axes)
  returns: {dtype: x, rank: x}
  fuses: true
  examples: ["np.fft.fftshift(x)", "np.fft.fftshift(t, axes=(-1, -2))", "np.fft.fftshift(t, 1)"]

numpy.fft.ifftshift:
  also: [scipy.fft.ifftshift, scipy.fftpack.ifftshift]
  signature: "(x: array, axes: axis = None)"
  torch: torch.fft.ifftshift(x, dim=axes)
  returns: {dtype: x, rank: x}
  fuses: true
  examples: ["np.fft.ifftshift(x)", "np.fft.ifftshift(t, axes=(-1, -2))", "np.fft.ifftshift(t, 1)"]
