"""Exams: a different paper for every student, marked automatically.

exam file ──▶ outline ──▶ papers ──▶ stored exam ──▶ notebooks, PDFs, answer sheet
                 │                        │
                 ▼                        ▼
            LMS exports     answers ──▶ sittings ──▶ marks ──▶ gradebook, as for homework
                                                       ▲
                                                    rulings
"""
