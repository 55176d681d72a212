"""Other libraries' answers to our problems: oracles in the tests, rivals in the benchmarks."""

import cv2
import numpy as np


def cut_energy(mask, unary, right, down):
    parts = unary[mask], right[mask[:, :-1] != mask[:, 1:]], down[mask[:-1] != mask[1:]]
    return sum(part.sum(dtype=np.float64) for part in parts)


def pymaxflow_cut(unary, right, down):
    """`fastsal.min_cut` by PyMaxflow's grid calls: build, solve, read."""
    import maxflow

    graph = maxflow.Graph[float](unary.size, 2 * unary.size)
    nodes = graph.add_grid_nodes(unary.shape)
    to_right = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]])
    graph.add_grid_edges(nodes, np.pad(right, ((0, 0), (0, 1))), to_right, symmetric=True)
    graph.add_grid_edges(nodes, np.pad(down, ((0, 1), (0, 0))), to_right.T, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(unary, 0), np.maximum(-unary, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes)


def labelled_surroundedness(lab):
    """`fastsal.surroundedness` by one labelling a threshold, which serves all four borders."""
    levels = 64
    # A byte for each border, packed in one word so that one look-up adds all four.
    counts = np.zeros(lab.shape[:2], np.uint32)
    for channel in cv2.split(lab):
        scaled = (channel - channel.min()) * np.float32(levels) / (np.ptp(channel) or 1)
        steps = np.minimum(scaled, levels - 1).astype(np.uint8)
        for threshold in range(1, levels):
            above = (steps >= threshold).view(np.uint8)
            both = np.vstack([above, np.zeros_like(above[:1]), 1 - above])
            count, labels = cv2.connectedComponents(both, connectivity=4)
            pieces = labels[: len(above)] | labels[len(above) + 1 :]
            surrounded = np.ones((count, 4), np.uint8)
            for side, border in enumerate([pieces[0], pieces[:, 0], pieces[:, -1], pieces[-1]]):
                surrounded[border, side] = 0
            counts += surrounded.view(np.uint32).take(pieces)
    return counts[..., None].view(np.uint8) / np.float32(lab.shape[2] * (levels - 1))
