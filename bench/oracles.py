"""Other libraries' answers to our problems: oracles in the tests, rivals in the benchmarks."""

import maxflow
import numpy as np


def cut_energy(mask, unary, right, down):
    parts = unary[mask], right[mask[:, :-1] != mask[:, 1:]], down[mask[:-1] != mask[1:]]
    return sum(part.sum(dtype=np.float64) for part in parts)


def pymaxflow_cut(unary, right, down):
    """`fastsal.min_cut` by PyMaxflow's grid calls: build, solve, read."""
    graph = maxflow.Graph[float](unary.size, 2 * unary.size)
    nodes = graph.add_grid_nodes(unary.shape)
    to_right = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]])
    graph.add_grid_edges(nodes, np.pad(right, ((0, 0), (0, 1))), to_right, symmetric=True)
    graph.add_grid_edges(nodes, np.pad(down, ((0, 1), (0, 0))), to_right.T, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(unary, 0), np.maximum(-unary, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes)
