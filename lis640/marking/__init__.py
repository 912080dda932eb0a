"""Runs the judge: on one submission, on a class, on a cluster, in a bundle and in an audit."""
