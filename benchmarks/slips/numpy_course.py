"""Sample answers for the topic numpy_course, with slips."""

import numpy as np


def softplus(x):
    inside = 1 + np.exp(x)
    # slip: inside = 1 + np.exp(-x)
    return np.log(inside)


def mean_squared_error(predictions, targets):
    diff = predictions - targets
    # slip: diff = targets - predictions
    count = diff.size
    # slip: count = len(diff)
    loss = np.sum(diff * diff) / count
    gradient = 2 * diff / count
    # slip: gradient = diff / count
    return loss, gradient


def affine_forward(x, w, b):
    out = np.dot(x, w) + b
    # slip: out = x * w + b
    cache = (x, w, b)
    return out, cache


def affine_backward(dout, cache):
    x, w, _ = cache
    # slip: w, x, _ = cache
    dx = np.dot(dout, w.T)
    # slip: dx = np.dot(dout, w)
    dw = np.dot(x.T, dout)
    db = np.sum(dout, axis=0)
    # slip: db = np.sum(dout, axis=1)
    return dx, dw, db


def sgd_momentum(w, dw, config):
    v = config.get("velocity", np.zeros_like(w))
    # slip: v = config["velocity"]
    v = config["momentum"] * v - config["learning_rate"] * dw
    next_w = w + v
    # slip: next_w = w - v
    config["velocity"] = v
    # slip: (left out)
    return next_w, config


class Square:
    @staticmethod
    def forward(x):
        out = x * x
        # slip: out = x * 2
        return out, x

    @staticmethod
    def backward(dout, cache):
        slope = 2 * cache
        return slope * dout
        # slip: return slope


class NearestMean:
    def fit(self, x, y):
        self.centers = []
        for label in range(y.max() + 1):
            # slip: for label in range(y.max()):
            members = x[y == label]
            self.centers.append(members.mean(axis=0))
            # slip: self.centers.append(members.mean())

    def predict(self, x):
        labels = []
        for point in x:
            gaps = [np.linalg.norm(point - center) for center in self.centers]
            labels.append(np.argmin(gaps))
            # slip: labels.append(np.argmax(gaps))
        return np.array(labels)
