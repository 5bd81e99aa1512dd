"""What a text is made of: names, priors, claims and their reasons. It knows the betting game, and no paper."""
