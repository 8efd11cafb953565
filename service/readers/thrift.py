"""As much of Thrift's compact protocol as a Parquet footer needs."""

import io
from typing import Any


def read_struct(stream: io.BytesIO) -> dict[int, Any]:
    """A struct in Thrift's compact protocol, by field number."""
    fields, number = {}, 0
    while head := stream.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _signed(stream)
        fields[number] = kind == 1 if kind in (1, 2) else _value(stream, kind)
    return fields


def _value(stream: io.BytesIO, kind: int) -> Any:
    match kind:
        case 1 | 2 | 3:  # A boolean in a list, or a byte.
            return stream.read(1)[0]
        case 4 | 5 | 6:
            return _signed(stream)
        case 7 | 8:  # A double, or a string.
            return stream.read(8 if kind == 7 else _varint(stream))
        case 9 | 10:  # A list, or a set.
            count, inner = divmod(stream.read(1)[0], 16)
            count = _varint(stream) if count == 15 else count
            if count > len(stream.getbuffer()) - stream.tell():
                raise ValueError("its footer is cut")
            return [_value(stream, inner) for _ in range(count)]
        case 12:
            return read_struct(stream)
    raise ValueError("its footer is malformed")


def _varint(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 64, 7):
        more, bits = divmod(stream.read(1)[0], 128)
        number |= bits << shift
        if not more:
            return number
    raise ValueError("its footer is malformed")


def _signed(stream: io.BytesIO) -> int:
    zigzag = _varint(stream)
    return (zigzag >> 1) ^ -(zigzag & 1)
