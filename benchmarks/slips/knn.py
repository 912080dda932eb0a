"""Sample answers for the topic knn, with slips."""

import torch


def pairwise_distances(x_test, x_train):
    n_test = x_test.shape[0]
    n_train = x_train.shape[0]
    dists = torch.zeros(n_test, n_train, dtype=x_test.dtype)
    for i in range(n_test):
        for j in range(n_train):
            # slip: for j in range(n_test):
            diff = x_test[i] - x_train[j]
            total = torch.sum(diff**2)
            # slip: total = torch.sum(diff) ** 2
            dists[i, j] = torch.sqrt(total)
            # slip: dists[i, j] = total
    return dists
    # slip: (indented)


def nearest_neighbor(distances, y_train):
    closest = distances.argmin(dim=1)
    # slip: closest = distances.argmin(dim=0)
    return y_train[closest]
    # slip: return closest


def knn_predict(distances, y_train, k):
    answers = []
    for row in distances:
        _, idx = torch.topk(row, k, largest=False)
        # slip: _, idx = torch.topk(row, k)
        labels = y_train[idx]
        # slip: labels = idx
        votes = torch.bincount(labels)
        winner = votes.argmax().item()
        # slip: winner = votes.max().item()
        answers.append(winner)
        # slip: (dedented)
    return torch.tensor(answers)


def choose_k(distances, y_train, y_val, candidates):
    accuracies = []
    best_k = None
    best_acc = -1
    for k in candidates:
        # slip: for k in sorted(candidates):
        pred = knn_predict(distances, y_train, k)
        acc = (pred == y_val).sum().item() / len(y_val)
        # slip: acc = (pred == y_val).sum().item() / len(y_train)
        accuracies.append(acc)
        if acc > best_acc or (acc == best_acc and k < best_k):
            # slip: if acc > best_acc:
            best_acc = acc
            # slip: (left out)
            best_k = k
    return best_k, accuracies
    # slip: return k, accuracies
