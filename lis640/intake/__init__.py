"""Brings work into a gradebook: LMS downloads, plain folders, rosters and answer sheets."""
