"""The student's side, which a kit carries too: public cases, and checks of a saved file."""
