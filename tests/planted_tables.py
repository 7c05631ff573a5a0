"""Tables, and models whose rules are known."""

import numpy as np
import pandas as pd

import corex

JOBS = ["clerk", 'it\'s "odd", <b>', "nurse", "=SUM(1)"]


def people(count=1500, seed=0, gaps=False):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.integers(18, 80, count),
            "income": random.uniform(0, 100, count).round(2),
            "job": random.choice(JOBS, count),
            "noise": random.normal(size=count).round(4),
        }
    )
    return table.mask((random.random(table.shape) < 0.1) & gaps)


def lender(rows):
    """Yes, if 30 < age <= 60 and income > 40."""
    return np.where(rows.age.between(31, 60) & (rows.income > 40), "yes", "no")


def lending_mlp():
    """Yes for a nurse with an income above 40, or for anyone with one above 80."""
    inputs = [{"name": "income", "mean": 0, "std": 1}, {"name": "job", "categories": JOBS}]
    hidden = np.array([[1.0, 0, 0, 40, 0]]), np.array([-80.0])
    output = np.array([[0.0], [1]]), np.array([1e-3, 0])
    return corex.Mlp(inputs, ["no", "yes"], [hidden, output])
