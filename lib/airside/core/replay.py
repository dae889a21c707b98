"""CUDA graphs: a GPU records a function's kernels once, and then replays them without running Python.

Our networks are so small that launching a kernel takes longer than running it.
"""

from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor

PLAIN_CALLS = 2  # for each shape; a recording costs about two more, which a one-off call would never repay


class Replayed[Result]:
    """`function`, replayed once a GPU has called it a few times with an argument of the same shape.

    The function must launch the same kernels whatever the argument holds, and never wait for their results. What it
    returns is overwritten by the next call.
    """

    def __init__(self, function: Callable[[Tensor], Result]) -> None:
        self.function = function
        self.calls: Counter[torch.Size] = Counter()
        self.recordings: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Result]] = {}

    def __call__(self, argument: Tensor) -> Result:
        self.calls[argument.shape] += 1
        if not argument.is_cuda or self.calls[argument.shape] <= PLAIN_CALLS:
            return self.function(argument)
        with torch.cuda.device(argument.device):
            if argument.shape not in self.recordings:
                self.recordings[argument.shape] = self._record(argument.clone())
            graph, place, result = self.recordings[argument.shape]
            place.copy_(argument)
            graph.replay()
        return result

    def _record(self, place: Tensor) -> tuple[torch.cuda.CUDAGraph, Tensor, Result]:
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):  # cuBLAS sets itself up for each stream, which is not recordable
            self.function(place)
        shared_memory = next((other.pool() for other, _, _ in self.recordings.values()), None)
        with torch.cuda.graph(graph, shared_memory, stream):
            result = self.function(place)
        return graph, place, result
