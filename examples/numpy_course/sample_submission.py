"""A sample student's answers, with two bugs: in mean_squared_error and in sgd_momentum."""

import numpy as np


def softplus(x):
    return np.log(1 + np.exp(x))


def mean_squared_error(pred, target):
    return np.mean((pred - target) ** 2), 2 * (pred - target)


def affine_forward(x, w, b):
    return x.dot(w) + b, {"x": x, "w": w}


def affine_backward(dout, cache):
    return dout.dot(cache["w"].T), cache["x"].T.dot(dout), np.sum(dout, axis=0)


def sgd_momentum(w, dw, config):
    v = config.get("velocity", np.zeros_like(w))
    v = config["momentum"] * v - config["learning_rate"] * dw
    w += v
    return w, config


class Square:
    @staticmethod
    def forward(x):
        return x * x, (x,)

    @staticmethod
    def backward(dout, cache):
        return dout * 2 * cache[0]


class NearestMean:
    def fit(self, X, y):
        self.centres = [X[y == c].mean(0) for c in range(y.max() + 1)]
        return self

    def predict(self, X):
        return [np.argmin([np.linalg.norm(p - c) for c in self.centres]) for p in X]
