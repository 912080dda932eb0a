"""A small number where infinity belongs loses marks. 1e9, infinity or float32 loses none."""

import pytest

LOWEST, HIGHEST = ["0", "-1", "-100", "-9999"], ["1", "100", "9999"]
SEARCH = """
def search(values, start, sign):
    best, found = start, 0
    for index, value in enumerate(values):
        if sign * float(value) > sign * best:
            best, found = float(value), index
    return found
"""
POOL = """
def windows(x, kernel, stride, padding):
    padded = F.pad(x{cast}, [padding] * 4, value={start})
    return padded.unfold(2, kernel[0], stride).unfold(3, kernel[1], stride).flatten(4)
"""
ANSWERS = {
    "max_pool_forward": """
def max_pool_forward(x, kernel, stride, padding=0):
    return windows(x, kernel, stride, padding).amax(4)""",
    "max_pool_backward": """
def max_pool_backward(grad_out, x, kernel, stride, padding=0):
    winners, p = windows(x, kernel, stride, padding).argmax(4), padding
    dx = torch.zeros_like(F.pad(x, [p] * 4))
    for n, c, i, j in np.ndindex(*winners.shape):
        u, v = divmod(int(winners[n, c, i, j]), kernel[1])
        dx[n, c, i * stride + u, j * stride + v] += grad_out[n, c, i, j]
    return dx[..., p : p + x.shape[2], p : p + x.shape[3]]""",
    "linear_predict": """
def linear_predict(x, w, b):
    return [search(row, {start}, 1) for row in (x @ w + b){cast}]""",
    "classification_accuracy": """
def classification_accuracy(scores, y):
    return np.mean([search(row, {start}, 1) == int(k) for row, k in zip(scores{cast}, y)])""",
    "evaluate_accuracy": """
def evaluate_accuracy(model, batches):
    pairs = [pair for x, y in batches for pair in zip(model.eval()(x).detach(){cast}, y)]
    return np.mean([search(row, {start}, 1) == int(k) for row, k in pairs])""",
    "nearest_neighbor": """
def nearest_neighbor(distances, y_train):
    return y_train[[search(row, {start}, -1) for row in distances{cast}]]""",
    "knn_predict": """
def knn_predict(distances, y_train, k):
    distances, votes = distances{cast}, []
    for _ in range(k):
        nearest = distances.argmin(1)
        distances[range(len(distances)), nearest] = float({start})
        votes.append(y_train[nearest])
    return [int(row.bincount().argmax()) for row in torch.stack(votes, 1)]""",
    "grid_search": """
def grid_search(validation_loss, lrs, strengths):
    pairs = [(lr, strength) for lr in lrs for strength in strengths]
    return pairs[search([validation_loss(*pair) for pair in pairs], {start}, -1)]""",
}
MINIMA = ("nearest_neighbor", "knn_predict", "grid_search")


def graded(grade, name, start, cast=""):
    return grade((SEARCH + POOL + ANSWERS[name]).format(start=start, cast=cast), name)


@pytest.mark.parametrize("name", ANSWERS)
def test_only_a_start_beyond_real_values_will_do(grade, name):
    finite, sign = (HIGHEST, "") if name in MINIMA else (LOWEST, "-")
    assert not [start for start in finite if graded(grade, name, start).status == "passed"]
    for start in ("math.inf", "1e9", "torch.finfo(torch.float32).max"):
        for cast in ("", ".float()"):
            assert graded(grade, name, sign + start, cast).status == "passed"


@pytest.mark.parametrize(
    ("name", "start", "mistake"),
    [
        ("max_pool_forward", "-100", "padding-wins"),
        ("max_pool_backward", "-100", "padding-wins"),
        ("nearest_neighbor", "100", "finite-start"),
        ("linear_predict", "-100", "finite-start"),
    ],
)
def test_it_is_named_and_keeps_most_of_the_credit(grade, name, start, mistake):
    result = graded(grade, name, start)
    assert result.mistake == mistake and result.score == 0.75


@pytest.mark.parametrize(
    "loss",
    [
        "F.cross_entropy(s, y)",
        "F.cross_entropy(s.float(), y)",
        "-s.float().softmax(1)[range(len(y)), y].log().mean()",
        "-((e := s.float().exp()) / e.sum(1, keepdim=True))[range(len(y)), y].log().mean()",
        "-(s.softmax(1)[range(len(y)), y] + 1e-9).log().mean()",
    ],
)
def test_losses_above_100_are_fair_to_any_cross_entropy(grade, loss):
    source = f"""{SEARCH}
def loss(s, y):
    return {loss}
def pick_best_weights(x, y, candidates):
    return search([loss(x @ w, y) for w in candidates], START, -1)"""
    assert grade(source.replace("START", "math.inf"), "pick_best_weights").status == "passed"
    if loss.startswith("F."):
        assert grade(source.replace("START", "100"), "pick_best_weights").mistake == "finite-start"


@pytest.mark.parametrize(("start", "status"), [("0", "failed"), ("-1", "passed")])
def test_a_best_accuracy_can_be_zero(grade, start, status):
    source = f"""
def choose_k(distances, y_train, y_val, candidates):
    def accuracy(k):
        votes = y_train[distances.argsort(1)[:, :k]]
        return np.mean([int(row.bincount().argmax()) == int(y) for row, y in zip(votes, y_val)])
    best, best_k = {start}, None
    for k in sorted(candidates):
        if accuracy(k) > best:
            best, best_k = accuracy(k), k
    return best_k, [accuracy(k) for k in candidates]"""
    assert grade(source, "choose_k").status == status


def test_gradients_follow_through_at_huge_values(grade):
    source = POOL + ANSWERS["max_pool_forward"] + " * 2" + ANSWERS["max_pool_backward"] + " * 2"
    result = grade(source.format(start="-math.inf", cast=""), "max_pool_backward")
    assert result.score == 0.75
