"""Execution support: deadlines, threads, processes, Dask, JIT compilation, signals and progress logging."""
