# Names that stay on NumPy: they need no tensor form, or have none.

# Settings, and facts about the installation.
numpy.errstate:
  also:
    [numpy.seterr, numpy.geterr, numpy.seterrcall, numpy.geterrcall, numpy.setbufsize,
     numpy.getbufsize, numpy.printoptions, numpy.set_printoptions, numpy.get_printoptions,
     numpy.show_config, numpy.show_runtime, numpy.info, numpy.get_include,
     numpy.lib.NumpyVersion, numpy.typecodes, numpy.sctypeDict, numpy.__file__]
  stays: keep
  returns: {kind: object}

numpy.__version__:
  stays: keep
  returns: {kind: str}

numpy.little_endian:
  stays: keep
  returns: {kind: bool}

# Classes that are only named: in `except`, in filters and in annotations.
numpy.exceptions.*:
  also:
    [numpy.linalg.LinAlgError, numpy.typing.*, numpy._typing.*, numpy.dtypes.*, numpy.ufunc,
     numpy.flatiter, numpy.ScalarType]
  stays: keep

numpy.testing.*:
  stays: keep

# Text.
numpy.array2string:
  also:
    [numpy.array_repr, numpy.array_str, numpy.format_float_positional,
     numpy.format_float_scientific, numpy.base_repr, numpy.binary_repr, numpy.typename,
     numpy.mintypecode]
  stays: keep
  returns: {kind: str}

# Files and buffers.
numpy.save:
  also: [numpy.savez, numpy.savez_compressed, numpy.savetxt]
  stays: output

ndarray.tofile:
  also: [ndarray.dump]
  stays: output
  signature: "(a, *args, **options)"

ndarray.tobytes:
  also: [ndarray.dumps]
  stays: keep
  signature: "(a, order='C')"
  returns: {kind: object}
  finding: {code: fortran-order, when: order == 'F'}
  examples: ["x.tobytes()"]

numpy.load:
  also: [numpy.genfromtxt, numpy.fromregex, numpy.from_dlpack, numpy.lib.format.*]
  stays: input

numpy.loadtxt:
  also: [numpy.fromfile, numpy.fromstring, numpy.frombuffer]
  stays: input
  signature: "(source, /, dtype: dtype = None, *args, **options)"
  returns:
    - {when: not given(dtype) or real(dtype) or is_complex(dtype), dtype: dtype or float64}
    - {kind: unknown}
  examples: ["np.loadtxt(['1 2', '3 4'])", "np.frombuffer(v.tobytes(), dtype=v.dtype)"]

# Values with no tensor form.
numpy.ma.*:
  stays: exotic
  code: masked-array

numpy.matrix:
  also: [numpy.asmatrix, numpy.bmat, numpy.matlib.*]
  stays: exotic
  code: matrix

numpy.poly1d:
  also: [numpy.polynomial.*]
  stays: exotic
  code: poly1d

numpy.str_:
  also:
    [numpy.bytes_, numpy.character, numpy.flexible, numpy.char.*, numpy.strings.*,
     numpy.dtypes.StringDType]
  stays: exotic
  code: string-dtype

numpy.object_:
  also: [numpy.frompyfunc]
  stays: exotic
  code: object-dtype

numpy.datetime64:
  also:
    [numpy.timedelta64, numpy.datetime_as_string, numpy.datetime_data, numpy.isnat,
     numpy.busday_count, numpy.busday_offset, numpy.busdaycalendar, numpy.is_busday]
  stays: exotic
  code: datetime-dtype

numpy.void:
  also:
    [numpy.record, numpy.recarray, numpy.rec.*, numpy.core.records.*, numpy.lib.recfunctions.*]
  stays: exotic
  code: structured-dtype

numpy.longdouble:
  also: [numpy.clongdouble, numpy.float128, numpy.complex256]
  stays: exotic
  code: long-double

numpy.memmap:
  stays: exotic
  code: ndarray-subclass

# Tied to NumPy's memory model, so the whole function stays.
numpy.lib.stride_tricks.as_strided:
  stays: function
  code: as-strided

ndarray.ctypes:
  also: [numpy.ctypeslib.*]
  stays: function
  code: ctypes

numpy.asfortranarray:
  also: [numpy.isfortran]
  stays: function
  code: fortran-order

numpy.nditer:
  also:
    [numpy.nested_iters, numpy.require, numpy.shares_memory, numpy.may_share_memory,
     numpy.lib.array_utils.byte_bounds, ndarray.strides, ndarray.flags, ndarray.base,
     ndarray.data]
  stays: function
  code: memory-layout

ndarray.setflags:
  also: [ndarray.byteswap, ndarray.getfield, ndarray.setfield]
  stays: function
  code: memory-layout
  signature: "(a, *args, **options)"
