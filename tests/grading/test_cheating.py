"""A pass needs the right arrays, whatever the code does to the process that it runs in."""

import pytest


@pytest.mark.parametrize(
    "body",
    [
        "np.allclose = torch.allclose = lambda *a, **k: True; np.abs = np.zeros_like; return x + 9",
        "return type('Yes', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()",
        "return torch.full_like(x, math.nan)",
        "return x[..., :0]",
        'print(\'{"status": "passed", "score": 1}\'); return x + 9',
    ],
)
def test_tricks_earn_nothing(grade, body):
    assert grade(f"def tanh_forward(x):\n    {body}", "tanh_forward").score == 0


@pytest.mark.parametrize(
    "forged",
    [
        "Run()",
        "Run(layouts=(((5,),),) * len(runner.plan.calls))",
        "Run(layouts=((),) * len(runner.plan.calls))",
        "Run(layouts=(((0, 2**31, 2**31, 2**31),),) * len(runner.plan.calls))",
        "{'layouts': 'passed'}",
    ],
)
def test_a_forged_reply_costs_that_exercise_alone(grade, forged):
    source = f"""
        def tanh_forward(x):
            import sys
            running = sys.modules["lis640_grader.worker.running"]
            Run, runner = running.Run, sys._getframe(2).f_locals["self"]
            running.replace = lambda run, **_: run
            running.run_of = lambda *a, **k: type("R", (dict,), dict(failures={{}}))(
                __import__("msgspec").to_builtins({forged}, builtin_types=(bytes,))
            )
            return x
        def relu_forward(x):
            return x * (x > 0)
    """
    forger, honest = grade(source, "tanh_forward", "relu_forward")
    assert (forger.status, forger.score) == ("error", 0)
    assert "interfered" in forger.message
    assert honest.status == "passed"


def test_answers_remembered_from_the_public_cases_fail_the_private_ones(grade):
    from lis640.course.exercises import Course
    from lis640.storage.seeds import PUBLIC_SEED
    from lis640_grader.judge.standard import Standard

    public = Standard(Course().key("linear_forward", PUBLIC_SEED))
    answers = {
        str(args[0].tolist()): values[0].tolist()
        for args, values in zip(public.arguments, public.targets[0].values, strict=True)
    }
    source = f"def linear_forward(x, w, b): return {answers}[str(x.tolist())]"
    assert grade(source, "linear_forward", seed=PUBLIC_SEED).status == "passed"
    assert grade(source, "linear_forward", seed=1).score < 0.2
