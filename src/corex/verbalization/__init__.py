"""Rules in words, in Prolog and in pictures."""
