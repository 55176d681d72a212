"""Teaches Numba the LLVM vector type, and Python's operators on it. Kernels import `simd`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

INT32 = ir.IntType(32)
_FLOAT_FLAGS = ("contract", "nsz")


class VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        self.is_float = isinstance(dtype, types.Float)
        self.is_signed = getattr(dtype, "signed", False)
        self.bits = getattr(dtype, "bitwidth", 1)
        super().__init__(f"Vector({dtype} x {lanes})")

    @property
    def llvm(self) -> ir.VectorType:
        floats = {32: ir.FloatType(), 64: ir.DoubleType()}
        return ir.VectorType(
            floats[self.bits] if self.is_float else ir.IntType(self.bits), self.lanes
        )

    @property
    def suffix(self) -> str:
        return f"v{self.lanes}{'f' if self.is_float else 'i'}{self.bits}"


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


def call_llvm(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, args, **flags)


def shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(order))(order))


def as_vector(context: Any, builder: Any, value: Any, given: Any, vector: VectorType) -> Any:
    if isinstance(given, VectorType):
        return value
    scalar = context.cast(builder, value, given, vector.dtype)
    first = builder.insert_element(vector.llvm(ir.Undefined), scalar, INT32(0))
    return shuffle(builder, first, first, [0] * vector.lanes)


def common_type(a: Any, b: Any) -> VectorType | None:
    for vector, other in ((a, b), (b, a)):
        if isinstance(vector, VectorType) and (other == vector or isinstance(other, types.Number)):
            return vector
    return None


def _binary(functions: list[Any], emit: Callable[..., Any], *, compares: bool = False) -> None:
    def infer(a: Any, b: Any) -> VectorType | None:
        vector = common_type(a, b)
        return VectorType(types.boolean, vector.lanes) if vector and compares else vector

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector: Any = common_type(*signature.args)
        a, b = (as_vector(context, builder, args[i], signature.args[i], vector) for i in (0, 1))
        return emit(builder, vector, a, b)

    for function in functions:
        type_callable(function)(lambda context: infer)
        lower_builtin(function, VectorType, VectorType)(lower)
        lower_builtin(function, VectorType, types.Number)(lower)
        lower_builtin(function, types.Number, VectorType)(lower)


def _arithmetic(name: str, real: str, signed: str, unsigned: str) -> None:
    def emit(builder: Any, vector: VectorType, a: Any, b: Any) -> Any:
        if vector.is_float:
            return getattr(builder, real)(a, b, flags=_FLOAT_FLAGS)
        return getattr(builder, signed if vector.is_signed else unsigned)(a, b)

    _binary([getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")], emit)


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, vector: VectorType, a: Any, b: Any) -> Any:
        integers = builder.icmp_signed if vector.is_signed else builder.icmp_unsigned
        return (builder.fcmp_ordered if vector.is_float else integers)(symbol, a, b)

    return emit


def _extreme(symbol: str) -> Callable[..., Any]:
    compare = _comparison(symbol)
    return lambda builder, vector, a, b: builder.select(compare(builder, vector, a, b), a, b)


_arithmetic("add", "fadd", "add", "add")
_arithmetic("sub", "fsub", "sub", "sub")
_arithmetic("mul", "fmul", "mul", "mul")
_arithmetic("truediv", "fdiv", "", "")
_arithmetic("and", "", "and_", "and_")
_arithmetic("or", "", "or_", "or_")
_arithmetic("xor", "", "xor", "xor")
_arithmetic("lshift", "", "shl", "shl")
_arithmetic("rshift", "", "ashr", "lshr")
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "eq": "==",
    "ne": "!=",
    "ge": ">=",
    "gt": ">",
}.items():
    _binary([getattr(operator, _name)], _comparison(_symbol), compares=True)
_binary([min], _extreme("<"))
_binary([max], _extreme(">"))


@type_callable(abs)
def _infer_abs(context: Any) -> Callable[..., Any]:
    return lambda value: value if isinstance(value, VectorType) else None


@lower_builtin(abs, VectorType)
def _lower_abs(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = signature.return_type
    if vector.is_float:
        return call_llvm(builder, f"fabs.{vector.suffix}", vector.llvm, *args)
    return call_llvm(builder, f"abs.{vector.suffix}", vector.llvm, *args, cgutils.false_bit)
