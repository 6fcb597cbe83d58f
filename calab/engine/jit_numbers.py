"""Signed and real arithmetic for `jit.Value`s, which by themselves are unsigned.

A real is held as its 32 or 64 bits. Each operation rounds as IEEE 754 says, and none is fused with another or
reordered, so every processor gives the same digits.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from calab.engine.jit import Function, Target, Value, _intrinsic, _type

_X86_FLUSH = 0x8040
"""MXCSR's bits for "flush to zero" and "denormals are zero"."""
_ARM_FLUSH = 1 << 24


def signed(instruction: str, left: Value, right: Value | int) -> Value:
    """LLVM's `sdiv` or `ashr`."""
    return left._emit(instruction, *left._alike(right))


def signed_resized(value: Value, bits: int) -> Value:
    return value._emit("sext", value.raw, _type(bits, value.lanes)) if bits > value.bits else value.resized(bits)


def real(instruction: str, *operands: Value) -> Value:
    """LLVM's `fadd`, `fsub`, `fmul`, `fdiv` or `fneg`."""
    first = operands[0]
    return _as_bits(getattr(first._builder, instruction)(*map(_as_real, operands)), first, first.bits)


def real_function(name: str, value: Value) -> Value:
    """LLVM's `sqrt`, `fabs`, `floor` or `rint`."""
    operand = _as_real(value)
    result = _intrinsic(value._builder, f"llvm.{name}.v{value.lanes}f{value.bits}", operand.type, operand)
    return _as_bits(result, value, value.bits)


def real_comparison(sign: str, left: Value, right: Value) -> Value:
    """As in Python, only != holds for a NaN."""
    return left._emit("fcmp_unordered" if sign == "!=" else "fcmp_ordered", sign, _as_real(left), _as_real(right))


def real_resized(value: Value, bits: int) -> Value:
    convert = value._builder.fpext if bits > value.bits else value._builder.fptrunc
    return _as_bits(convert(_as_real(value), _real_type(bits, value.lanes)), value, bits)


def real_from_signed(value: Value, bits: int) -> Value:
    return _as_bits(value._builder.sitofp(value.raw, _real_type(bits, value.lanes)), value, bits)


def signed_from_real(value: Value, bits: int) -> Value:
    """Truncated. It must fit."""
    return value._emit("fptosi", _as_real(value), _type(bits, value.lanes))


@contextmanager
def flushing_to_zero(function: Function, target: Target) -> Iterator[None]:
    """Within the block, a real too tiny for its exponent is 0. A processor takes a hundred times as long over those."""
    builder = function._builder
    if target.triple.startswith("x86"):
        mode = function.scratch(4)
        _intrinsic(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), mode.raw)
        usual = mode.load(32)
        mode.store(usual | _X86_FLUSH)
        _intrinsic(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), mode.raw)
        yield
        mode.store(usual)
        _intrinsic(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), mode.raw)
    else:
        usual = Value(builder, _intrinsic(builder, "llvm.aarch64.get.fpcr", ir.IntType(64)))
        _intrinsic(builder, "llvm.aarch64.set.fpcr", ir.VoidType(), (usual | _ARM_FLUSH).raw)
        yield
        _intrinsic(builder, "llvm.aarch64.set.fpcr", ir.VoidType(), usual.raw)


def _real_type(bits: int, lanes: int) -> ir.Type:
    return ir.VectorType(ir.FloatType() if bits == 32 else ir.DoubleType(), lanes)


def _as_real(value: Value) -> ir.Value:
    return value._builder.bitcast(value.raw, _real_type(value.bits, value.lanes))


def _as_bits(raw: ir.Value, like: Value, bits: int) -> Value:
    return like._emit("bitcast", raw, _type(bits, like.lanes))
