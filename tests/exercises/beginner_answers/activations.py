import math

import numpy as np
import torch


def sigmoid(z):
    return 1 / (1 + math.e ** (-z))


def sigmoid_forward(z):
    return sigmoid(z)


def sigmoid_backward(dout, z):
    dout *= sigmoid(z) * (1 - sigmoid(z))
    return dout


def tanh_forward(z):
    z = z.numpy()
    return (np.exp(z) - np.exp(-z)) / (np.exp(z) + np.exp(-z))


def tanh_backward(dout, z):
    return dout * (1 - torch.tensor(tanh_forward(z)).float() ** 2)


def relu_forward(z):
    return torch.max(z, torch.zeros(z.shape))


def relu_backward(dout, z):
    dout[z < 0] = 0
    return dout


def leaky_relu_forward(z, slope=0.01):
    flat = z.flatten()
    for i in range(len(flat)):
        if flat[i] < 0:
            flat[i] = slope * flat[i]
    return flat.reshape(z.shape)


def leaky_relu_backward(dout, z, slope=0.01):
    return dout * ((z >= 0).float() + slope * (z < 0).float())
