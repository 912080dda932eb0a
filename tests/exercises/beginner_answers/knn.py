import math

import torch


def pairwise_distances(a, b):
    dists = torch.zeros(len(a), len(b))
    for i in range(len(a)):
        for j in range(len(b)):
            dists[i][j] = math.sqrt(((a[i] - b[j]) ** 2).sum())
    return dists


def nearest_neighbor(dists, labels):
    return torch.tensor([labels[row.argmin()] for row in dists])


def knn_predict(dists, labels, k):
    predictions = torch.zeros(dists.shape[0])
    for i in range(dists.shape[0]):
        votes = {}
        for j in dists[i].argsort()[:k]:
            label = int(labels[j])
            votes[label] = votes.get(label, 0) + 1
        predictions[i] = min(label for label in votes if votes[label] == max(votes.values()))
    return predictions


def choose_k(dists, y_train, y_val, ks):
    accs = []
    for k in ks:
        accs.append((knn_predict(dists, y_train, k) == y_val).float().mean().item())
    best = [ks[i] for i in range(len(ks)) if accs[i] == max(accs)]
    return min(best), accs
