"""Shows Markdown, maths, plots and results: in a terminal, a page, a notebook and a PDF."""
