"""The model answers of a small NumPy course, with the signatures that it already had."""

import numpy as np


def softplus(x):
    """Return log(1 + e^x) for each element of x, where |x| <= 20."""
    return np.log1p(np.exp(x))


def mean_squared_error(predictions, targets):
    """Return (loss, dpredictions): the mean squared difference, and its gradient."""
    errors = predictions - targets
    return np.mean(errors**2), 2 * errors / errors.size


def affine_forward(x, w, b):
    """Return (out, cache), where out = x w + b for x (N, D), w (D, M) and b (M,).

    The cache is whatever your affine_backward needs.
    """
    return x @ w + b, (x, w)


def affine_backward(dout, cache):
    """Return (dx, dw, db), given the upstream gradient and the cache of affine_forward."""
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(axis=0)


def sgd_momentum(w, dw, config):
    """Return (next_w, config) after one step: velocity = momentum * velocity - learning_rate * dw.

    config holds "learning_rate", "momentum" and, after the first step, "velocity".
    """
    velocity = config["momentum"] * config.get("velocity", 0) - config["learning_rate"] * dw
    return w + velocity, config | {"velocity": velocity}


class Square:
    """A layer that squares its input."""

    @staticmethod
    def forward(x):
        """Return (out, cache)."""
        return x**2, x

    @staticmethod
    def backward(dout, cache):
        """Return dx."""
        return 2 * cache * dout


class NearestMean:
    """Gives each point the label of the class whose mean is nearest."""

    def fit(self, x, y):
        """Learn from points x (N, D) with labels y (N,), in which each of 0 to C-1 occurs."""
        self.means = np.stack([x[y == label].mean(axis=0) for label in np.unique(y)])

    def predict(self, x):
        """Return the labels of the points x (M, D), by Euclidean distance."""
        return ((x[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)
