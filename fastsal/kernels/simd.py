"""Explicit vectors for kernels whose loops the compiler will not vectorise by itself.

A vector is an LLVM vector, so the same source runs on AVX-512, AVX2 and NEON. Arithmetic, bitwise
and comparison operators work lane by lane, as do `min`, `max` and `abs`; a scalar operand is cast
to the vector's type and repeated. Integers wrap, and never widen as Numba's scalars do. Lane counts
must be compile-time constants. Memory accesses obey `NUMBA_BOUNDSCHECK`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastsal.kernels.vector_type import (
    INT32,
    VectorType,
    as_vector,
    call_llvm,
    common_type,
    shuffle,
)

Vector = Any
"""The annotation for a vector, which exists only in compiled code."""

LANES = 16
"""Lanes of float32 in the widest register; narrower CPUs use two or four registers."""


def _address(
    context: Any, builder: Any, signature: Any, args: Any, vector: VectorType, count: Any = None
) -> Any:
    """A pointer to `count` lanes at `array[index]`, where these are the first two arguments."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    if isinstance(index_type, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
        index = [context.cast(builder, value, given, types.intp) for value, given in parts]
        pointer = cgutils.get_item_pointer(context, builder, array_type, array, index, False, True)
    else:
        pointer = builder.gep(array.data, [context.cast(builder, args[1], index_type, types.intp)])
    if context.enable_boundscheck:
        start, base = (builder.ptrtoint(p, cgutils.intp_t) for p in (pointer, array.data))
        first = builder.sdiv(builder.sub(start, base), array.itemsize)
        end = builder.add(first, first.type(vector.lanes) if count is None else count)
        for item in (first, builder.sub(end, first.type(1))):
            cgutils.do_boundscheck(context, builder, item, array.nitems)
    return builder.bitcast(pointer, vector.llvm.as_pointer())


def _partial(context: Any, builder: Any, signature: Any, args: Any, vector: VectorType) -> Any:
    """The pointer and lane mask of a partial access, whose last argument counts the lanes."""
    count, lanes = args[-1], args[-1].type(vector.lanes)
    count = builder.select(builder.icmp_signed("<", count, lanes), count, lanes)
    numbers = VectorType(types.int32, vector.lanes)
    limit = as_vector(context, builder, count, types.intp, numbers)
    mask = builder.icmp_signed("<", numbers.llvm(list(range(vector.lanes))), limit)
    return _address(context, builder, signature, args, vector, count), mask


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` consecutive items of a C-contiguous array, from a flat or a full tuple index."""
    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None
    vector = VectorType(array.dtype, lanes.literal_value)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return vector(array, index, lanes), lower


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector where `load` would read it."""
    if vector.dtype != array.dtype or array.layout != "C":
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.void(array, index, vector), lower


@intrinsic(prefer_literal=True)
def load_first(typing: Any, array: Any, index: Any, lanes: Any, count: Any) -> Any:
    """As `load`, but it reads no more than `count` items, at least one. Other lanes are zero."""
    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None
    vector = VectorType(array.dtype, lanes.literal_value)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, mask = _partial(context, builder, signature, args, vector)
        name = f"masked.load.{vector.suffix}.p0"
        return call_llvm(builder, name, vector.llvm, pointer, INT32(1), mask, vector.llvm(None))

    return vector(array, index, lanes, types.intp), lower


@intrinsic
def store_first(typing: Any, array: Any, index: Any, vector: Any, count: Any) -> Any:
    """As `store`, but it writes no more than `count` items, at least one."""
    if vector.dtype != array.dtype or array.layout != "C":
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, mask = _partial(context, builder, signature, args, vector)
        name = f"masked.store.{vector.suffix}.p0"
        call_llvm(builder, name, ir.VoidType(), args[2], pointer, INT32(1), mask)

    return types.void(array, index, vector, types.intp), lower


@intrinsic(prefer_literal=True)
def splat(typing: Any, value: Any, lanes: Any) -> Any:
    """A vector of `lanes` copies of a scalar, of the scalar's type."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(types.unliteral(value), lanes.literal_value)
    return vector(value, lanes), lambda c, b, _, args: as_vector(c, b, args[0], value, vector)


@intrinsic
def lanes_of(typing: Any, vector: Any) -> Any:
    """Its lane count as a compile-time constant, for code that serves several widths."""
    count = types.literal(vector.lanes)
    return count(vector), lambda context, *_: context.get_constant(count.literal_type, vector.lanes)


@intrinsic(prefer_literal=True)
def iota(typing: Any, lanes: Any) -> Any:
    """The int32 vector 0, 1, 2, ..."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(types.int32, lanes.literal_value)
    return vector(lanes), lambda *_: vector.llvm(list(range(vector.lanes)))


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where a comparison held, else `b`. One of them may be a scalar."""
    vector: Any = common_type(a, b)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = (as_vector(context, builder, args[i], signature.args[i], vector) for i in (1, 2))
        return builder.select(args[0], *both)

    return vector and (vector(mask, a, b), lower)


@intrinsic
def convert(typing: Any, vector: Any, dtype: Any) -> Any:
    """Cast each lane to a NumPy scalar type, as C would."""
    result = VectorType(dtype.instance_type, vector.lanes)
    wider = result.bits > vector.bits
    if vector.is_float and result.is_float:
        cast = "fpext" if wider else "fptrunc"
    elif vector.is_float:
        cast = "fptosi" if result.is_signed else "fptoui"
    elif result.is_float:
        cast = "sitofp" if vector.is_signed else "uitofp"
    else:
        cast = ("sext" if vector.is_signed else "zext") if wider else "trunc"
    return result(vector, dtype), lambda c, b, _, args: getattr(b, cast)(args[0], result.llvm)


@intrinsic
def view(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as lanes of another NumPy scalar type."""
    item = dtype.instance_type
    result = VectorType(item, vector.lanes * vector.bits // item.bitwidth)
    return result(vector, dtype), lambda c, b, _, args: b.bitcast(args[0], result.llvm)


@intrinsic(prefer_literal=True)
def pick(typing: Any, vector: Any, start: Any, step: Any, lanes: Any) -> Any:
    """The `lanes` lanes `start`, `start + step`, ..., wrapping round. All three are constants."""
    if not all(isinstance(arg, types.IntegerLiteral) for arg in (start, step, lanes)):
        return None
    result = VectorType(vector.dtype, lanes.literal_value)
    order = [
        (start.literal_value + i * step.literal_value) % vector.lanes for i in range(result.lanes)
    ]
    signature = result(vector, start, step, lanes)
    return signature, lambda c, b, _, args: shuffle(b, args[0], args[0], order)


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A comparison of up to 64 lanes as an int64, lane 0 in the lowest bit."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), lower


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    """The square root of each lane."""
    name = f"sqrt.{vector.suffix}"
    return vector(vector), lambda c, b, _, args: call_llvm(b, name, vector.llvm, *args)


def _reduction(real: str, signed: str, unsigned: str) -> Any:
    @intrinsic
    def reduce(typing: Any, vector: Any) -> Any:
        name = real if vector.is_float else signed if vector.is_signed else unsigned
        item = vector.llvm.element
        start = [item(0)] if name == "fadd" else []
        flags = ("reassoc", "nsz", "nnan") if vector.is_float else ()

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            function = f"vector.reduce.{name}.{vector.suffix}"
            return call_llvm(builder, function, item, *start, *args, fastmath=flags)

        return vector.dtype(vector), lower

    return reduce


sum_of = _reduction("fadd", "add", "add")
min_of = _reduction("fmin", "smin", "umin")
max_of = _reduction("fmax", "smax", "umax")
