"""Weights kept as narrow as they were published, under arithmetic that is all in 32-bit floats.

Most models are published in 16 bits. Widening them once would double their memory and add nothing,
and 16-bit arithmetic is coarse and, on most processors, slow. So each is widened as it is used.
"""

import ctypes
import mmap
import platform
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import torch
from tqdm import tqdm

MADV_PAGEOUT = 21  # Linux: drop these pages from memory, and fetch them again if they are read


class Kernel(NamedTuple):
    """A way to hold a block of a matrix's rows, and to multiply 32-bit inputs by it."""

    pack: Callable[[torch.Tensor], Any]
    multiply: Callable[[torch.Tensor, Any], torch.Tensor]
    unpack: Callable[[Any], torch.Tensor]
    block: int  # weights in a block, which bounds the size of a widened copy


# Widens in the processor's registers. IEEE half precision holds a bfloat16 weight exactly if its
# size is between 8e-6 and 65,504, and a smaller one to within 3e-8.
FBGEMM = Kernel(
    lambda rows: torch.ops.quantized.linear_prepack_fp16(rows.float(), None),
    lambda x, packed: torch.ops.quantized.linear_dynamic_fp16(x, packed),
    lambda packed: torch.ops.quantized.linear_unpack_fp16(packed)[0],
    2**25,
)
# For weights published in 32 bits: a layout that is faster on short inputs.
ONEDNN = Kernel(
    lambda rows: torch.ops.mkldnn._reorder_linear_weight(rows, 32),
    lambda x, packed: torch.ops.mkldnn._linear_pointwise(x, packed, None, "none", [], ""),
    lambda packed: packed.to_dense(),
    2**25,
)
PORTABLE = Kernel(
    lambda rows: rows,
    lambda x, rows: torch.nn.functional.linear(x, rows.float()),
    lambda rows: rows.float(),
    2**21,
)


def kernel_for(dtype: torch.dtype) -> Kernel:
    if platform.machine() not in ("x86_64", "AMD64"):
        return PORTABLE
    if dtype == torch.float32:
        return ONEDNN if torch.backends.mkldnn.is_available() else PORTABLE
    return FBGEMM if torch.backends.quantized.engine in ("x86", "fbgemm") else PORTABLE


class _Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.kernel = kernel_for(layer.weight.dtype)
        self.bias = layer.bias
        self.blocks = []
        for rows in layer.weight.detach().split(self.kernel.block // layer.in_features):
            self.blocks.append(self.kernel.pack(rows))
            _give_back(rows)

    @cached_property
    def weight(self) -> torch.Tensor:
        """For the architectures, such as Mamba, that reach into a layer and do not call it."""
        return torch.cat([self.kernel.unpack(block) for block in self.blocks])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = [self.kernel.multiply(x, block) for block in self.blocks]
        y = torch.cat(parts, -1) if len(parts) > 1 else parts[0]
        return y if self.bias is None else y + self.bias


def prepare(model: torch.nn.Module) -> None:
    """Make a model compute in 32-bit floats, without widening its matrices and embeddings."""
    names = [name for name, layer in model.named_modules() if type(layer) is torch.nn.Linear]
    for name in tqdm(names, desc="Loading the model", unit="layer", delay=5, mininterval=2):
        model.set_submodule(name, _Linear(model.get_submodule(name)))
    for layer in model.modules():
        if type(layer) is torch.nn.Embedding:
            layer.register_forward_hook(lambda _layer, _tokens, vectors: vectors.float())
            continue
        for tensor in [*layer.parameters(recurse=False), *layer.buffers(recurse=False)]:
            if tensor.is_floating_point():
                tensor.data = tensor.data.float()


def _give_back(packed: torch.Tensor) -> None:
    """Hand Linux the memory that packing leaves behind, which would double the model's size.

    That is the pages of the file that the weights are mapped from, and the freed widened copy.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        start = packed.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(packed.nbytes), MADV_PAGEOUT)
        libc.malloc_trim(0)
