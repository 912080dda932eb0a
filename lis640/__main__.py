"""Starts the `lis640` command. It imports nothing first, so Ctrl-C at once shows no traceback."""


def run() -> None:
    try:
        from lis640.cli import main

        main(prog_name="lis640")
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    run()
