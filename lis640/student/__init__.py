"""All that a kit carries, with `render` and the grader: check, quiz and answer."""
