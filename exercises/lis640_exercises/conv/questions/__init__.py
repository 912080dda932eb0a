"""Questions on convolution: shapes, costs, receptive fields, and small cases by hand."""
