"""tsc checks the pages against wire.d.ts, so that file must say what Python says."""

import msgspec
import pytest
from msgspec.inspect import type_info

from tests.rig.wire_types import WIRE_TYPES, Writer, generate


def test_the_committed_types_are_up_to_date():
    assert WIRE_TYPES.read_text() == generate(), "run scripts/wire-types"


def test_a_field_is_optional_only_if_its_sender_may_leave_it_out():
    class Full(msgspec.Struct):
        place: int | None = None

    class Sparse(Full, omit_defaults=True, tag="sparse", tag_field="t"):
        pass

    class Asked(Full):
        pass

    writer = Writer(from_clients=[Asked])
    for shape in (Full, Sparse, Asked):
        writer.spell(type_info(shape))
    assert [" ".join(text.split()) for text in writer.declarations.values()] == [
        "export interface Full { place: number | null; }",
        'export interface Sparse { t: "sparse"; place?: number; }',
        "export interface Asked { place?: number | null; }",
    ]


def test_two_types_cannot_share_a_name():
    one, other = (type_info(msgspec.defstruct("Seat", [])) for _ in range(2))
    writer = Writer(from_clients=[])
    writer.spell(one)
    with pytest.raises(TypeError, match="would both be Seat"):
        writer.spell(other)
