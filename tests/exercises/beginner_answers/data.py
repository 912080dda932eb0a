import random

import numpy as np
import torch


def split_indices(n, train_fraction=0.7, val_fraction=0.15):
    order = list(range(n))
    random.shuffle(order)
    a = round(n * train_fraction)
    b = a + round(n * val_fraction)
    return torch.tensor(order[:a]), torch.tensor(order[a:b]), torch.tensor(order[b:])


def channel_statistics(imgs):
    means = torch.zeros(imgs.shape[1])
    stds = torch.zeros(imgs.shape[1])
    for c in range(imgs.shape[1]):
        means[c] = imgs[:, c].mean()
        stds[c] = imgs[:, c].std()
    return means, stds


def normalize_images(imgs, mu, sigma):
    for c in range(len(mu)):
        imgs[:, c] -= mu[c]
        imgs[:, c] /= sigma[c]
    return imgs


def classification_accuracy(scores, labels):
    correct = 0
    for i in range(len(labels)):
        if np.argmax(scores[i].numpy()) == labels[i]:
            correct += 1
    print("got", correct, "right")
    return correct / len(labels)
