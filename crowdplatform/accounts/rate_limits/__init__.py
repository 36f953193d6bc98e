"""How often a visitor may guess a password, sign up or ask for a reset."""
