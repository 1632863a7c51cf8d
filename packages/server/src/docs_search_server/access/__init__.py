"""Who a caller is and what they may do: tokens, passwords, sign-ins and the authors of changes."""
