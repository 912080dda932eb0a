"""Sample answers for the topic knn, with slips."""

import torch


def pairwise_distances(x_test, x_train):
    test_sq = (x_test**2).sum(dim=1, keepdim=True)
    # slip: test_sq = (x_test**2).sum(dim=1)
    train_sq = (x_train**2).sum(dim=1)
    cross = x_test @ x_train.T
    d2 = test_sq - 2 * cross + train_sq
    # slip: d2 = test_sq - cross + train_sq
    return torch.sqrt(d2)


def nearest_neighbor(distances, y_train):
    closest = distances.argmin(dim=1)
    # slip: closest = distances.argmax(dim=1)
    return y_train[closest]
    # slip: return closest


def knn_predict(distances, y_train, k):
    num_test = distances.shape[0]
    y_pred = torch.zeros(num_test, dtype=torch.long)
    for i in range(num_test):
        idx = torch.topk(distances[i], k, largest=False).indices
        # slip: idx = torch.topk(distances[i], k).indices
        labels = y_train[idx]
        # slip: labels = idx
        counts = torch.bincount(labels)
        y_pred[i] = counts.argmax()
        # slip: y_pred[i] = counts.max()
        # slip: (dedented)
    return y_pred


def choose_k(distances, y_train, y_val, candidates):
    accs = []
    best_k = None
    best_acc = -1
    ks = list(candidates)
    # slip: ks = sorted(candidates)
    for k in ks:
        preds = knn_predict(distances, y_train, k)
        acc = (preds == y_val).sum().item() / len(y_val)
        accs.append(acc)
        better = acc > best_acc or (acc == best_acc and k < best_k)
        # slip: better = acc > best_acc
        if better:
            best_acc = acc
            best_k = k
    return best_k, accs
    # slip: return k, accs
