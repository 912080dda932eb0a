"""Printed papers and their keys, typeset by Typst."""
