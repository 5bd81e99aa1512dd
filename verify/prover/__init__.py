"""The proof checker. `link.attempt` checks one claim against what it cites; `rules` lists what is trusted."""
