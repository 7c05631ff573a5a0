"""Fast heatmaps: each neuron's pixel relevance as a Gaussian with its exact mean and covariance."""

import torch


def pixel_functions(shape: list[int], device: torch.device) -> torch.Tensor:
    """1, x, y, x², xy and y² over the flattened neurons of an input of this shape."""
    images, channels, height, width = shape
    functions = _monomials((height, width), (height, width), device)
    return functions.repeat_interleave(channels, 1).repeat(1, images)


def gaussian_maps(
    moments: torch.Tensor,
    relevance: torch.Tensor,
    owners: torch.Tensor,
    shape: tuple[int, int, int],
    frame: tuple[int, int],
) -> torch.Tensor:
    """Maps of this `shape`, from the neurons' `moments` [6, neurons], relevance and map."""
    owners, order = owners.sort(stable=True)
    moments, relevance, grid = moments[:, order], relevance[order], shape[1:]
    mass = moments[0].double()
    largest = mass.new_zeros(shape[0]).scatter_reduce_(0, owners, mass.abs(), "amax")[owners]
    # Signed shares can leave a neuron next to no mass, and then its mean is noise.
    kept = mass.abs() > 1e-3 * largest
    x, y, xx, xy, yy = torch.where(kept, moments[1:] / mass, 0)
    floor = (1 / max(grid)) ** 2  # half a cell, squared
    var_x, var_y = (xx - x * x).clamp(min=floor), (yy - y * y).clamp(min=floor)
    bound = 0.95 * (var_x * var_y).sqrt()
    covariance = (xy - x * y).clamp(-bound, bound)
    determinant = var_x * var_y - covariance**2
    a, b, c = var_y / determinant, -covariance / determinant, var_x / determinant
    pull_x, pull_y = a * x + b * y, b * x + c * y
    # The exponent is a polynomial in the same six functions.
    terms = [-(pull_x * x + pull_y * y) / 2, pull_x, pull_y, -a / 2, -b, -c / 2]
    exponents, cells = torch.stack(terms, 1).float(), _monomials(grid, frame, moments.device)
    heights = torch.where(kept, relevance * mass / determinant.sqrt(), 0).float()
    counts = owners.bincount(minlength=shape[0]).tolist()
    each = zip(heights.split(counts), exponents.split(counts), strict=True)
    maps = [height @ (own @ cells).clamp_(min=-30).exp_() for height, own in each]
    return torch.stack(maps).view(shape)


def _monomials(grid: tuple[int, int], frame: tuple[int, int], device: torch.device) -> torch.Tensor:
    """At the cells' centres, in units in which the frame's longer side runs from -1 to 1."""
    axes = [
        ((torch.arange(cells, device=device) + 0.5) * 2 / cells - 1) * side / max(frame)
        for cells, side in zip(grid, frame, strict=True)
    ]
    y, x = (axis.flatten() for axis in torch.meshgrid(axes, indexing="ij"))
    return torch.stack([torch.ones_like(x), x, y, x * x, x * y, y * y])
