# The parts of `scipy.fft` that torch has.

scipy.fft.fft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.fft(x, n=n, norm=norm)
    - use: torch.fft.fft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: &spectrum {dtype: complex(inexact(x)), rank: x}
  examples: ["scipy.fft.fft(v)", "scipy.fft.fft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.ifft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.ifft(x, n=n, norm=norm)
    - use: torch.fft.ifft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.ifft(v)", "scipy.fft.ifft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.rfft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.rfft(x, n=n, norm=norm)
    - use: torch.fft.rfft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.rfft(v)", "scipy.fft.rfft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.irfft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.irfft(x, n=n, norm=norm)
    - use: torch.fft.irfft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: &samples {dtype: real(inexact(x)), rank: x}
  examples: ["scipy.fft.irfft(v)", "scipy.fft.irfft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.hfft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.hfft(x, n=n, norm=norm)
    - use: torch.fft.hfft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *samples
  examples: ["scipy.fft.hfft(v)", "scipy.fft.hfft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.ihfft:
  signature: >-
    (x: inexact, n: int = None, axis: int = -1, norm=None, overwrite_x=False, workers=None)
  torch:
    - when: not given(axis)
      use: torch.fft.ihfft(x, n=n, norm=norm)
    - use: torch.fft.ihfft(x, n=n, dim=axis, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.ihfft(v)", "scipy.fft.ihfft(t, n=6, axis=1, norm='ortho')"]

scipy.fft.fft2:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, overwrite_x=False,
    workers=None)
  torch:
    - when: not given(axes)
      use: torch.fft.fft2(x, s=s, norm=norm)
    - use: torch.fft.fftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.fft2(t)", "scipy.fft.fft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

scipy.fft.ifft2:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, overwrite_x=False,
    workers=None)
  torch:
    - when: not given(axes)
      use: torch.fft.ifft2(x, s=s, norm=norm)
    - use: torch.fft.ifftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.ifft2(t)", "scipy.fft.ifft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

scipy.fft.rfft2:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, overwrite_x=False,
    workers=None)
  torch:
    - when: not given(axes)
      use: torch.fft.rfft2(x, s=s, norm=norm)
    - use: torch.fft.rfftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.rfft2(t)", "scipy.fft.rfft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

scipy.fft.irfft2:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = (-2, -1), norm=None, overwrite_x=False,
    workers=None)
  torch:
    - when: not given(axes)
      use: torch.fft.irfft2(x, s=s, norm=norm)
    - use: torch.fft.irfftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *samples
  examples: ["scipy.fft.irfft2(t)", "scipy.fft.irfft2(t, s=(4, 2), axes=(0, 2), norm='ortho')"]

scipy.fft.fftn:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = None, norm=None, overwrite_x=False, workers=None)
  torch: torch.fft.fftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.fftn(t)", "scipy.fft.fftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

scipy.fft.ifftn:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = None, norm=None, overwrite_x=False, workers=None)
  torch: torch.fft.ifftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.ifftn(t)", "scipy.fft.ifftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

scipy.fft.rfftn:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = None, norm=None, overwrite_x=False, workers=None)
  torch: torch.fft.rfftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *spectrum
  examples: ["scipy.fft.rfftn(t)", "scipy.fft.rfftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]

scipy.fft.irfftn:
  signature: >-
    (x: inexact, s: shape = None, axes: axis = None, norm=None, overwrite_x=False, workers=None)
  torch: torch.fft.irfftn(x, s=s, dim=axes, norm=norm)
  ignores: [overwrite_x, workers]
  returns: *samples
  examples: ["scipy.fft.irfftn(t)", "scipy.fft.irfftn(t, s=(3, 4), axes=(0, 1), norm='forward')"]
