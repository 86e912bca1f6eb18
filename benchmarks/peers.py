"""The peer clique solvers: PMC and MC-BRB if their binaries are given, and otherwise igraph."""

import multiprocessing
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from dimbound.arrays import IntArray


@dataclass(frozen=True)
class PeerResult:
    """A peer's answer. `clique_size` is None after a timeout, and `total_seconds` includes file input."""

    clique_size: int | None
    solve_seconds: float
    total_seconds: float


@dataclass(frozen=True)
class PeerSolver:
    """The first available of PMC, MC-BRB and igraph."""

    pmc: Path | None = None
    mc_brb: Path | None = None

    def __str__(self) -> str:
        return "PMC" if self.pmc else "MC-BRB" if self.mc_brb else "igraph"

    def split_by_binary(self) -> list["PeerSolver"]:
        """Return one solver for each binary."""
        if self.pmc and self.mc_brb:
            return [PeerSolver(pmc=self.pmc), PeerSolver(mc_brb=self.mc_brb)]
        return [self]

    def solve(self, edges: IntArray, timeout: float) -> PeerResult:
        """Find the maximum clique of the (m, 2) array `edges`, within `timeout` seconds."""
        has_edges = np.bincount(edges.ravel()) > 0
        edges = (has_edges.cumsum() - 1)[edges]
        try:
            if self.pmc:
                return _solve_with_pmc(self.pmc, edges, timeout)
            if self.mc_brb:
                return _solve_with_mc_brb(self.mc_brb, edges, timeout)
        except subprocess.TimeoutExpired:
            return PeerResult(None, timeout, timeout)
        return _solve_with_igraph(edges, timeout)


def _run_binary(command: list[str | Path], timeout: float) -> tuple[str, float]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=True).stdout
    return output, time.perf_counter() - start


def _solve_with_pmc(binary: Path, edges: IntArray, timeout: float) -> PeerResult:
    vertex_count = int(edges.max()) + 1
    lower_triangle = scipy.sparse.coo_array(
        (np.ones(len(edges)), (edges.max(axis=1), edges.min(axis=1))), (vertex_count, vertex_count)
    )
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "graph.mtx"
        scipy.io.mmwrite(path, lower_triangle, field="pattern", symmetry="symmetric")
        output, total_seconds = _run_binary([binary, "-f", path, "-a", "0", "-t", "1"], timeout)
    match = re.search(r"Time taken: (?P<seconds>\S+) SEC\s+Size \(omega\): (?P<size>\d+)", output)
    match = match or re.search(r"Heuristic found clique of size (?P<size>\d+) in (?P<seconds>\S+)", output)
    if match is None:
        raise RuntimeError(f"PMC gave no answer:\n{output}")
    return PeerResult(int(match["size"]), float(match["seconds"]), total_seconds)


def _solve_with_mc_brb(binary: Path, edges: IntArray, timeout: float) -> PeerResult:
    """MC-BRB reads a directory with two int32 files: a header with the degrees, and the adjacency lists."""
    packed_arcs = np.unique(np.concatenate([edges, edges[:, ::-1]]) @ [1 << 32, 1])
    degrees = np.bincount(packed_arcs >> 32)
    with tempfile.TemporaryDirectory() as directory:
        header = [4, len(degrees), len(packed_arcs)]
        np.r_[header, degrees].astype(np.int32).tofile(Path(directory, "b_degree.bin"))
        packed_arcs.astype(np.int32).tofile(Path(directory, "b_adj.bin"))
        output, total_seconds = _run_binary([binary, "MC-BRB", directory], timeout)
    match = re.search(r"Max(?:imum)? Clique Size: (?P<size>\d+).*Total Time: (?P<micro>[\d,]+)", output)
    if match is None:
        raise RuntimeError(f"MC-BRB gave no answer:\n{output}")
    return PeerResult(int(match["size"]), int(match["micro"].replace(",", "")) / 1e6, total_seconds)


def _solve_with_igraph(edges: IntArray, timeout: float) -> PeerResult:
    """igraph has no timeout, so it runs in a process that can be killed."""
    import igraph

    def send_clique_number(connection: Connection) -> None:
        graph = igraph.Graph(edges=edges)
        solve_start = time.perf_counter()
        connection.send((graph.clique_number(), time.perf_counter() - solve_start))

    start = time.perf_counter()
    reader, writer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_clique_number, args=(writer,))
    process.start()
    clique_size, solve_seconds = reader.recv() if reader.poll(timeout) else (None, timeout)
    process.kill()
    process.join()
    return PeerResult(clique_size, solve_seconds, time.perf_counter() - start)
