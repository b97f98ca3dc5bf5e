"""The types that Abreast's signatures name."""

import os
from collections.abc import Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    Protocol,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
)


class SupportsDLPack(Protocol):
    """An array of NumPy, PyTorch, CuPy, JAX, Abreast or any other producer of DLPack."""

    def __dlpack__(self) -> Any: ...


class SupportsCudaStream(Protocol):
    """A stream of PyTorch, CuPy, cuda.core or the like."""

    def __cuda_stream__(self) -> tuple[int, int]: ...


ArrayT = TypeVar("ArrayT", bound=SupportsDLPack)
ArrayLike: TypeAlias = SupportsDLPack | Sequence[Any]
Numbers: TypeAlias = ArrayLike | complex

# A signal that is no array gives a NumPy array. Only type checkers need to know that.
if TYPE_CHECKING:
    import typing_extensions
    from numpy.typing import NDArray

    SignalT = typing_extensions.TypeVar("SignalT", bound=SupportsDLPack, default=NDArray[Any])
else:
    SignalT = TypeVar("SignalT", bound=SupportsDLPack)
Signal: TypeAlias = SignalT | Sequence[Any] | complex

Integer: TypeAlias = SupportsIndex
Real: TypeAlias = SupportsFloat
IntegerPerAxis: TypeAlias = Integer | Sequence[Integer]
RealPerAxis: TypeAlias = Real | Sequence[Real]
RealPair: TypeAlias = Sequence[Real] | SupportsDLPack
Frequencies: TypeAlias = Real | Sequence[Real] | SupportsDLPack
Region: TypeAlias = Sequence[Integer] | SupportsDLPack

Border: TypeAlias = Literal["mirror", "reflect", "nearest", "wrap", "constant"]
Polarity: TypeAlias = Literal["same", "either", "any"]
Window: TypeAlias = str | tuple[str] | tuple[str, Real] | Real
ConvolutionMode: TypeAlias = Literal["full", "same", "valid"]
# The frameworks' device classes share nothing that a protocol could name.
DeviceLike: TypeAlias = str | Any
StreamLike: TypeAlias = int | SupportsCudaStream
PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Measurement(TypedDict):
    """One strength of one sweep of `abreast.shape.evaluate`."""

    sweep: Literal["noise", "blur", "occlusion", "clutter", "lighting"]
    strength: float
    recall: float
    false_matches: int
    position_error: float
    angle_error: float
    scale_error: float
    score: float
