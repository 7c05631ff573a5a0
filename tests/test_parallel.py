"""Images side by side give what they give one by one."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import corex
from corex.crp import sparse
from corex.models import parallel
from corex.models.tracing import trace
from corex.watcher import Watcher, watching
from tests import toys
from tests.oracle import worst_error


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(parallel, "MIN_NEURONS", 0)
    cores = torch.get_num_threads()
    torch.set_num_threads(4)
    yield trace(toys.small_cnn(), (3, 20, 28))
    torch.set_num_threads(cores)


def test_a_job_has_the_result_of_one_image_at_a_time(four_cores, squares, red_run, tmp_path):
    corex.explain(toys.RedDetector(), squares, target="red", contrast="plain", out=tmp_path / "run")
    assert (tmp_path / "run/report.html").read_text() == (red_run / "report.html").read_text()


@pytest.mark.parametrize(("at_most", "workers", "each"), [(9, 4, 1), (2, 2, 2), (0, 1, 4)])
def test_the_cores_are_shared_out_and_given_back(four_cores, at_most, workers, each):
    together = threading.Barrier(workers, timeout=60)

    def work(number):
        together.wait()
        with ThreadPoolExecutor(1) as meanwhile:
            return number, torch.get_num_threads(), meanwhile.submit(torch.get_num_threads).result()

    results = parallel.side_by_side(work, range(8), four_cores, at_most=at_most)
    assert results == [(number, each, 4) for number in range(8)]
    assert torch.get_num_threads() == 4


def test_stopping_leaves_the_other_images_undone(four_cores):
    begun = []

    def work(number):
        begun.append(number)
        if number:
            time.sleep(0.2)

    def stop(images):
        raise KeyboardInterrupt

    with watching(Watcher(stop)), pytest.raises(KeyboardInterrupt):
        parallel.side_by_side(work, range(1000), four_cores)
    assert len(begun) < 100


@pytest.mark.parametrize("groups", [1, 2, 70])
def test_threads_that_share_one_image_give_the_same_heatmaps(four_cores, groups, monkeypatch):
    nn = torch.nn
    trunk = nn.Conv2d(3, 70, 3), nn.GELU(), nn.MaxPool2d(2), nn.Conv2d(70, 70, 3, groups=groups)
    head = nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(70, 2)
    model, image = toys.randomised(nn.Sequential(*trunk, *head)), toys.noise(1, 3, 20, 28)
    maps = []
    for rows in (2**30, 1):
        monkeypatch.setattr(sparse, "ROWS_A_THREAD", rows)
        maps.append(corex.heatmaps(model, image, target=1, concepts=range(60, 70)))
    assert torch.equal(*maps)
    theirs = corex.heatmaps(model, image, target=1, concepts=range(60, 70), engine="zennit-crp")
    assert worst_error(maps[1], theirs) < 1e-3
