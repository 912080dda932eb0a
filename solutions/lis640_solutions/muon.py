"""Muon (Jordan et al., 2024): momentum whose step is made orthogonal. It is beyond the syllabus.

A layer's gradient is a matrix in which a few directions dwarf the rest. AdaGrad and Adam even
out the step weight by weight. Muon evens it out direction by direction.
"""

import torch
from torch import Tensor


def orthogonalize(matrix: Tensor, iterations: int = 3) -> Tensor:
    """Move the matrix's singular values towards 1, by Newton-Schulz iteration.

    Only products of matrices are needed, so it is quick, and 16 bits are enough.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T, iterations).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(iterations):
        gram = x @ x.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.addmm(x, polynomial, x, beta=3.4445)
    return x


def muon_step(
    w: Tensor, grad: Tensor, v: Tensor, lr: float, rho: float = 0.85
) -> tuple[Tensor, Tensor]:
    """Return (w, v) after one step of Muon, for weights with one row or filter per output.

    The weights are first scaled so that a row has length 1 on average, which makes lr the
    fraction by which a step changes them. v starts at zero.
    """
    v = grad.add(v, alpha=rho)
    # Channels go last because that is how fast convolutions store them: nothing is copied.
    ahead = grad.add(v, alpha=rho).movedim(1, -1)
    step = orthogonalize(ahead.flatten(1)).reshape(ahead.shape).movedim(-1, 1)
    return w * (len(w) ** 0.5 / w.norm()) - lr * step, v
