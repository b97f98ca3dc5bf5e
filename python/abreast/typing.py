"""The types that Abreast's signatures name."""

import os
from collections.abc import Sequence
from typing import (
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

Integer: TypeAlias = SupportsIndex
Real: TypeAlias = SupportsFloat
IntegerPerAxis: TypeAlias = Integer | Sequence[Integer]
RealPerAxis: TypeAlias = Real | Sequence[Real]
RealPair: TypeAlias = Sequence[Real] | SupportsDLPack
Region: TypeAlias = Sequence[Integer] | SupportsDLPack

Border: TypeAlias = Literal["mirror", "reflect", "nearest", "wrap", "constant"]
Polarity: TypeAlias = Literal["same", "either", "any"]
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
