"""Match Python values to a kernel's parameters."""

import ctypes
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import LaunchError

Array = Any  # of NumPy or of CuPy
Argument = Array | bytes  # what a PTX parameter receives: an array's address, or these bytes


@dataclass(frozen=True)
class Parameter:
    name: str
    declaration: str  # for messages
    size: int
    is_pointer: bool | None  # None: a 64-bit parameter whose declaration could not be read
    dtype: np.dtype | None  # of the value, or of what the pointer points to; None if not plain


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_device_array(value)


def is_device_array(value: object) -> bool:
    return hasattr(value, "__cuda_array_interface__")


def as_sequence(args: object) -> Sequence[Any]:
    if not isinstance(args, tuple | list):
        raise LaunchError(f"The arguments must come as a tuple, such as (x,), not as {type(args).__name__}.")
    return args


def require_count(kernel: str, names: Sequence[str], args: Sequence[Any]) -> None:
    if len(args) != len(names):
        raise LaunchError(
            f"{kernel}({', '.join(names)}) takes {len(names)} arguments and was given {len(args)}."
        )


def require_plain(array: Array, what: str) -> None:
    if array.dtype.hasobject or not array.dtype.isnative:
        raise LaunchError(f"{what} has dtype {array.dtype}, which a GPU cannot read. Convert it with astype.")
    flags = array.flags
    if not (flags["C_CONTIGUOUS"] or flags["F_CONTIGUOUS"]):
        raise LaunchError(f"{what} is not contiguous in memory. Pass a copy: np.ascontiguousarray(...).")


def bind(kernel: str, parameters: Sequence[Parameter], args: Sequence[Any]) -> list[Argument]:
    require_count(kernel, [parameter.declaration for parameter in parameters], args)
    return [_bind_one(parameter, value) for parameter, value in zip(parameters, args, strict=True)]


def _bind_one(parameter: Parameter, value: Any) -> Argument:
    what, wanted = f"The argument for `{parameter.declaration}`", parameter.dtype
    if is_array(value) and parameter.is_pointer is not False:
        require_plain(value, what)
        if parameter.is_pointer and wanted is not None and not _holds(value.dtype, wanted):
            raise LaunchError(
                f"{what} is an array of {value.dtype}, which the kernel would misread as {wanted}. "
                f"Convert it with .astype(np.{wanted}), or use .view if you mean its bits."
            )
        return value
    if parameter.is_pointer:
        if value is None:
            return bytes(8)
        raise LaunchError(f"{what} must be a NumPy or CuPy array, not {type(value).__name__}.")
    if isinstance(value, np.ndarray) and value.size == 1 and (value.ndim == 0 or wanted is None):
        value = value.reshape(())[()]
    if wanted is not None and isinstance(value, numbers.Real | np.bool_):
        return number_bytes(value, wanted, what)
    if wanted is None and isinstance(value, np.generic) and value.nbytes == parameter.size:
        return value.tobytes()
    needed = "a number" if wanted is not None else f"a NumPy scalar or record of {parameter.size} bytes"
    raise LaunchError(f"{what} must be {needed}, not {type(value).__name__}.")


def _holds(given: np.dtype, wanted: np.dtype) -> bool:
    """Whether an array of one type can be read as another. Signs may differ; bytes can be anything."""
    if wanted.itemsize == 1 or given.names:
        return True
    given = np.dtype(f"f{given.itemsize // 2}") if given.kind == "c" else given
    return given.itemsize == wanted.itemsize and (given.kind == "f") == (wanted.kind == "f")


def number_bytes(value: Any, dtype: np.dtype, what: str) -> bytes:
    if dtype.kind == "f":
        try:
            with np.errstate(over="raise"):
                return dtype.type(value).tobytes()
        except ArithmeticError:
            raise LaunchError(f"{what} is too large for a {dtype}.") from None
    if not isinstance(value, numbers.Integral | np.bool_):
        raise LaunchError(f"{what} must be a whole number, not {value!r}.")
    bits = 8 * dtype.itemsize
    same_bits = isinstance(value, np.generic) and value.nbytes == dtype.itemsize
    if not same_bits and not -(2 ** (bits - 1)) <= int(value) < 2 ** (bits - (dtype.kind == "i")):
        raise LaunchError(f"{what} is {value}, which does not fit in {bits} bits.")
    return (int(value) % 2**bits).to_bytes(dtype.itemsize, "little")


@dataclass
class Buffer:
    """A stretch of host memory that one array covers, or several that overlap."""

    size: int
    offsets: dict[int, int]  # argument number -> where that array starts

    def memory(self, arguments: Sequence[Argument]) -> memoryview:
        """The bytes themselves. They may be written only if one of the arrays may."""
        first: Array = arguments[min(self.offsets, key=self.offsets.__getitem__)]
        return memoryview((ctypes.c_ubyte * self.size).from_address(first.ctypes.data)).cast("B")

    def gather(self, arguments: Sequence[Argument]) -> np.ndarray:
        data = np.empty(self.size, np.uint8)
        for number, offset in self.offsets.items():
            own = _bytes_of(arguments[number])
            data[offset : offset + own.size] = own
        return data

    def scatter(self, data: np.ndarray, arguments: Sequence[Argument]) -> None:
        for number, offset in self.offsets.items():
            own = _bytes_of(arguments[number])
            if own.flags.writeable:
                own[:] = data[offset : offset + own.size]
            elif not np.array_equal(own, data[offset : offset + own.size]):
                raise LaunchError(f"The kernel wrote to argument {number + 1}, which is a read-only array.")


def host_buffers(arguments: Sequence[Argument]) -> list[Buffer]:
    """Group the NumPy arrays so that views of the same memory stay the same memory for the kernel."""
    starts = sorted((a.ctypes.data, n) for n, a in enumerate(arguments) if isinstance(a, np.ndarray))
    buffers: list[Buffer] = []
    first = 0
    for start, number in starts:
        if not buffers or start >= first + buffers[-1].size:
            buffers.append(Buffer(0, {}))
            first = start
        array: Array = arguments[number]
        buffers[-1].offsets[number] = start - first
        buffers[-1].size = max(buffers[-1].size, start - first + array.nbytes)
    return sorted(buffers, key=lambda buffer: min(buffer.offsets))


def to_host(args: Sequence[Any]) -> list[Any]:
    """The arguments with each CuPy array copied into a NumPy one."""
    for number, value in enumerate(args):
        if is_device_array(value):
            require_plain(value, f"Argument {number + 1}")
    copies = {id(value): value.get(order="A") for value in args if is_device_array(value)}
    return [copies.get(id(value), value) for value in args]


def copy_all(args: Sequence[Any]) -> tuple[Any, ...]:
    """Copy the NumPy arrays among the arguments, so that those which overlap still do."""
    copies = list(args)
    for number, value in enumerate(args):
        if isinstance(value, np.ndarray):
            require_plain(value, f"Argument {number + 1}")
    for buffer in host_buffers(args):
        data = buffer.gather(args)
        for number, offset in buffer.offsets.items():
            array = args[number]
            copies[number] = np.ndarray(array.shape, array.dtype, data.data, offset, array.strides)
    return tuple(copies)


def _bytes_of(array: Array) -> np.ndarray:
    return np.asarray(array).ravel(order="K").view(np.uint8)
