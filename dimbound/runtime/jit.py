"""Just-in-time compilation with Numba: decorators for kernels, and the CPU intrinsics that they share."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic

from dimbound.runtime.budget import clock
from dimbound.runtime.progress import log_info
from dimbound.runtime.source_hash import compute_source_hash
from dimbound.runtime.system import get_cache_directory

# Kernels never allocate: their callers pass in the buffers. They therefore do not need Numba's reference
# counting (`_nrt`), which is slow both to compile and to run.
_NUMBA_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# The constant arguments of llvm.prefetch: a read (0), with moderate locality (2), into the data cache (1).
_PREFETCH_HINTS = (0, 2, 1)


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, except that a corrupt file causes a recompilation instead of an error."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the cached code for `signature` and the target `context`, or None if it cannot be loaded."""
        try:
            return super().load_overload(signature, context)
        except Exception:  # a corrupt pickle can raise any exception
            self.flush()
            return None


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Decorate `function` so that it is compiled on first use, is cached on disk, and releases the GIL.

    Python handles Ctrl-C only between calls, so a long computation must be split into several short calls.
    """
    # Numba invalidates a cached kernel only when the kernel's own file changes, not when a helper or an
    # imported constant does. The name is part of its cache key.
    function.__qualname__ += f"_{compute_source_hash()[:8]}"
    dispatcher = numba.njit(nogil=True, **_NUMBA_OPTIONS)(function)
    try:
        dispatcher._cache = _KernelCache(function)  # next to the source, or in Numba's user cache directory
    except RuntimeError:  # neither is writable
        numba.config.CACHE_DIR = str(get_cache_directory() / "numba")
        with suppress(RuntimeError):
            dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


def compile_helper[F: Callable[..., Any]](function: F) -> F:
    """Decorate `function` so that kernels inline it. It has no Python wrapper, which saves compile time."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_NUMBA_OPTIONS)(function))


def _define_bit_intrinsic(emit_instruction: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    """Return an intrinsic from uint64 to int64, whose LLVM IR is `emit_instruction(builder, operand)`."""

    def define_intrinsic(typing_context: Any, operand_type: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit_instruction(builder, arguments[0])

        return numba.int64(numba.uint64), generate_code

    return cast(Callable[[Any], int], intrinsic(define_intrinsic))


popcount = _define_bit_intrinsic(lambda builder, operand: builder.ctpop(operand))
# The result is undefined for an operand of 0.
count_trailing_zeros = _define_bit_intrinsic(lambda builder, operand: builder.cttz(operand, cgutils.true_bit))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    """Start loading `table[row, column]` into the CPU cache. Numba supplies `typing_context`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array_type = signature.args[0]
        array = context.make_array(array_type)(context, builder, arguments[0])
        pointer = cgutils.get_item_pointer(context, builder, array_type, array, list(arguments[1:]))
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], function_type)
        address = builder.bitcast(pointer, cgutils.voidptr_t)
        builder.call(function, [address, *map(cgutils.int32_t, _PREFETCH_HINTS)])
        return context.get_dummy_value()

    return numba.void(table, numba.uint64, numba.uint64), generate_code


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Pauses the clock of all deadlines while Numba compiles a function of this package."""

    def on_start(self, compile_event: Any) -> None:
        """Pause the clock if `compile_event` is for a dimbound function."""
        if _is_dimbound_function(compile_event):
            _log_compilation_once()
            clock.pause()

    def on_end(self, compile_event: Any) -> None:
        """Resume the clock if `compile_event` is for a dimbound function."""
        if _is_dimbound_function(compile_event):
            clock.resume()


def _is_dimbound_function(compile_event: Any) -> bool:
    return bool(compile_event.data["dispatcher"].py_func.__module__.startswith("dimbound."))


@cache
def _log_compilation_once() -> None:
    log_info("Compiling for this machine, which takes up to 15 s. Later runs reuse the result.")


event.register("numba:compile", _CompileListener())
