"""Fast heatmaps: each neuron's pixel relevance as a Gaussian with its exact mean and covariance."""

import torch


def pixel_functions(shape: list[int], device: torch.device) -> torch.Tensor:
    """1, x, y, x², xy and y² over the flattened neurons of an input of this shape."""
    channels, height, width = shape[1:]
    return _monomials((height, width), (height, width), device).repeat_interleave(channels, 1)


def gaussian_map(
    moments: torch.Tensor, relevance: torch.Tensor, frame: tuple[int, int], grid: tuple[int, int]
) -> torch.Tensor:
    """One concept's map on the grid, from its neurons' `moments` [6, neurons] and relevance."""
    # Signed shares can leave a neuron next to no mass, and then its mean is noise.
    kept = moments[0].abs() > 1e-3 * moments[0].abs().max()
    mass = moments[0, kept].double()
    x, y, xx, xy, yy = moments[1:, kept] / mass
    floor = (1 / max(grid)) ** 2  # half a cell, squared
    var_x, var_y = (xx - x * x).clamp(min=floor), (yy - y * y).clamp(min=floor)
    bound = 0.95 * (var_x * var_y).sqrt()
    covariance = (xy - x * y).clamp(-bound, bound)
    determinant = var_x * var_y - covariance**2
    a, b, c = var_y / determinant, -covariance / determinant, var_x / determinant
    pull_x, pull_y = a * x + b * y, b * x + c * y
    # The exponent is a polynomial in the same six functions.
    terms = [-(pull_x * x + pull_y * y) / 2, pull_x, pull_y, -a / 2, -b, -c / 2]
    exponents = torch.stack(terms, 1).float() @ _monomials(grid, frame, moments.device)
    heights = relevance[kept] * mass / determinant.sqrt()
    return (heights.float() @ exponents.clamp_(min=-30).exp_()).view(grid)


def _monomials(grid: tuple[int, int], frame: tuple[int, int], device: torch.device) -> torch.Tensor:
    """At the cells' centres, in units in which the frame's longer side runs from -1 to 1."""
    axes = [
        ((torch.arange(cells, device=device) + 0.5) * 2 / cells - 1) * side / max(frame)
        for cells, side in zip(grid, frame, strict=True)
    ]
    y, x = (axis.flatten() for axis in torch.meshgrid(axes, indexing="ij"))
    return torch.stack([torch.ones_like(x), x, y, x * x, x * y, y * y])
