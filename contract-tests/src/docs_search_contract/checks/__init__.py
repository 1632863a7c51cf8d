"""The checks. Each names the rule that it is for."""
