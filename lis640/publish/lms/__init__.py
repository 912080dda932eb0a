"""An exam as a quiz for Canvas or Moodle, where the LMS draws the variants and marks."""
