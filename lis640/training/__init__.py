"""`lis640 train` and `lis640 sweep`: the course's workflow, from data files to a tested model."""
