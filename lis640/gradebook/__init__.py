"""What was handed in, what the judge and people decided, and the marks that follow.

receipts ──▶ responses ──▶ results ──┐
                                     ├──▶ marks ──▶ standings, review list
            people, sheets ──▶ ledger┘
"""
