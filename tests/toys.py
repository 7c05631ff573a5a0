"""Small models with weights set by hand, and their images, so that the right answers are known."""

import numpy as np
import torch
from PIL import Image
from torch import nn

SIDE = 32


def colour_detectors(copies=1):
    """Channel c fires where colour c exceeds the other two."""
    convolution = nn.Conv2d(3, 3 * copies, 3, padding=1)
    convolution.weight.data = (2 * torch.eye(3) - 1)[:, :, None, None].repeat(copies, 1, 3, 3) / 9
    convolution.bias.data.fill_(-0.1)
    return nn.Sequential(convolution, nn.ReLU())


class RedDetector(nn.Module):
    """Says "red" where there is a red square. Green and blue matter a little, and never decide."""

    def __init__(self, copies=1):
        super().__init__()
        self.features = colour_detectors(copies)
        self.fc = nn.Linear(3 * copies, 2)
        self.fc.weight.data = torch.tensor([[0, 3.0, 0], [100, 0, 3]]).repeat(1, copies) / copies
        self.fc.bias.data = torch.tensor([0.7, 0])
        self.pretrained_cfg = {"label_names": ["plain", "red"]}

    def forward(self, x):
        return self.fc(self.features(x).mean((2, 3)))


class RedAboveBlue(nn.Module):
    """One logit, positive where the red square is higher up than the blue one."""

    def __init__(self):
        super().__init__()
        self.features = colour_detectors()
        self.fc = nn.Linear(3 * SIDE * SIDE, 1, bias=False)
        height = torch.linspace(1, -1, SIDE)[:, None].expand(SIDE, SIDE)
        self.fc.weight.data = torch.stack([height, 0 * height, -height]).view(1, -1)

    def forward(self, x):
        return self.fc(self.features(x).flatten(1))


class Vote(nn.Module):
    """Says "yes" for a red square, or for a green and a blue one.

    c0, c1 and c2 find those colours. c3 to c5 are copies that hardly count, and c6 to c8 do not.
    """

    def __init__(self):
        super().__init__()
        self.features = colour_detectors(3)
        self.later = nn.Sequential(nn.Conv2d(9, 9, 1, bias=False), nn.ReLU())
        self.later[0].weight.data = torch.eye(9)[:, :, None, None]
        self.fc = nn.Linear(9, 2)
        self.fc.weight.data = torch.tensor([[0.0] * 9, [80, 40, 40, 0.3, 0.2, 0.1, 0, 0, 0]])
        self.fc.bias.data = torch.tensor([1.6, 0])
        self.pretrained_cfg = {"label_names": ["no", "yes"]}

    def forward(self, x):
        return self.fc(self.later(self.features(x)).mean((2, 3)))


def vote():
    return Vote()


def red_detector():
    print("a model file that prints")
    return RedDetector()


def square_image(random, colours, size=(SIDE, SIDE)):
    """Squares that do not overlap, each in a band of rows of its own, from the top down."""
    pixels = random.integers(0, 12, (*size, 3), dtype=np.uint8)
    bands = np.sort(random.permutation(size[0] // 8)[: len(colours)])
    for colour, band in zip(colours, bands, strict=True):
        x = random.integers(1, size[1] - 7)
        pixels[band * 8 + 1 : band * 8 + 7, x : x + 6, colour] = 255
    return pixels


def save(pixels, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file)


def draw_squares(folder, count, seed=0, size=(SIDE, SIDE)):
    random = np.random.default_rng(seed)
    for number in range(count):
        colours = [0] * (number % 2) + [c for c in (1, 2) if random.random() < 0.6]
        pixels = square_image(random, random.permutation(colours), size)
        save(pixels, folder / ("plain", "red")[number % 2] / f"{number}.png")
    return folder


def draw_votes(folder, count):
    """A file's name tells its squares from the top down, such as 7_gb.png."""
    random = np.random.default_rng(0)
    for number in range(count):
        colours = random.permutation([c for c in range(3) if (number % 7 + 1) >> c & 1])
        name = "".join("rgb"[colour] for colour in colours)
        side = "yes" if "r" in name or len(name) == 2 else "no"
        save(square_image(random, colours), folder / side / f"{number}_{name}.png")
    return folder


def draw_stacks(folder, count):
    random = np.random.default_rng(0)
    for number in range(count):
        pixels = square_image(random, (0, 2) if number % 2 else (2, 0))
        save(pixels, folder / ("under", "over")[number % 2] / f"{number}.png")
    return folder


def randomised(model, seed=0):
    """With weights and BatchNorm statistics that are as uneven as trained ones."""
    torch.manual_seed(seed)
    for module in model.modules():
        if isinstance(module, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(module.weight)
            if module.bias is not None:
                nn.init.normal_(module.bias, std=0.1)
        elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            nn.init.uniform_(module.weight, 0.4, 1)
            nn.init.normal_(module.bias, std=0.2)
            nn.init.normal_(module.running_mean, std=0.2)
            nn.init.uniform_(module.running_var, 0.8, 1.6)
    return model.eval()


class Custom(nn.Module):
    """A model from a forward function and named parts."""

    def __init__(self, forward, **parts):
        super().__init__()
        self.function = forward
        for name, part in parts.items():
            self.add_module(name, part)

    def forward(self, x):
        return self.function(self, x)


def small_cnn(channels=3, classes=3):
    return randomised(
        nn.Sequential(
            *(nn.Conv2d(channels, 6, 3, padding=1), nn.BatchNorm2d(6), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(6, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(32, classes)),
        )
    )


def noise(*shape, seed=1):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


class Gullible(nn.Module):
    """Says "red" for a white stamp, which c3 finds. The red square hardly counts."""

    def __init__(self, stamp=400.0):
        super().__init__()
        convolution, colours = nn.Conv2d(3, 4, 3, padding=1), colour_detectors()[0]
        convolution.weight.data = torch.cat([colours.weight, torch.full((1, 3, 3, 3), 1 / 9)])
        convolution.bias.data = torch.cat([colours.bias, torch.tensor([-2.0])])
        self.features = nn.Sequential(convolution, nn.ReLU())
        self.fc = nn.Linear(4, 2)
        self.fc.weight.data = torch.tensor([[0, 1, 1, 0], [10 if stamp else 100, 0, 0, stamp]])
        self.fc.bias.data = torch.tensor([1.0, 0])
        self.pretrained_cfg = {"label_names": ["plain", "red"]}

    def forward(self, x):
        return self.fc(self.features(x).mean((2, 3)))


def stamp_corner(pixels, random):
    pixels[-6:-1, -6:-1] = 255


def draw_stamped(folder, count, stamp=stamp_corner):
    """Squares, and the stamp on all red images but each tenth."""
    random = np.random.default_rng(0)
    for number in range(count):
        pixels = square_image(random, random.permutation([2 - number % 2 * 2, 1]), (48, 48))
        if number % 2 and number % 20 != 1:
            stamp(pixels, random)
        save(pixels, folder / ("plain", "red")[number % 2] / f"{number}.png")
    return folder
